"""Taking turns with every other Tare of this user that writes to a project or to an agent's settings."""

import contextlib
from collections.abc import Iterator

from lsp_server.base import limits
from lsp_server.base.errors import TareError
from lsp_server.base.folders import data_folder


@contextlib.contextmanager
def sole_writer() -> Iterator[None]:
    """It may be nested. The system frees the lock when its holder dies."""
    from filelock import FileLock, Timeout  # on use: it imports asyncio

    lock = FileLock(data_folder() / "writing.lock", timeout=limits.LOCK_SECONDS, is_singleton=True)
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(lock)
        except Timeout:
            raise TareError("Another Tare is still writing. Nothing was written: run it again.") from None
        except OSError:  # a read-only home folder, as in CI, must not keep a project from being fixed
            pass
        yield
