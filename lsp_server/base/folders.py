"""Where Tare keeps its own files, and how it writes any file."""

import os
import time
from pathlib import Path


def data_folder() -> Path:
    """Chats and memory: never deleted by Tare."""
    import platformdirs  # on use: it takes 10 ms

    return platformdirs.user_data_path("tare", appauthor=False)


def cache_folder() -> Path:
    """Whatever can be made again."""
    import platformdirs

    return platformdirs.user_cache_path("tare", appauthor=False)


def write_atomically(path: Path, data: bytes, *, mode: int = 0o600, durable: bool = True) -> None:
    """A reader, a crash or a full disk sees the old content or the new, never a part.

    Without `durable`, a power cut may leave a part, and no time is spent waiting for the disk.
    """
    import tempfile

    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(prefix=".tare-", dir=path.parent)
    try:
        with open(handle, "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(handle)
        os.chmod(name, mode)
        replace_file(name, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # a failed write names no file
    finally:
        Path(name).unlink(missing_ok=True)


def replace_file(draft: str | Path, path: Path) -> None:
    """Windows refuses while another program has the file open, as a virus scanner or an agent does for a moment."""
    deadline = time.monotonic() + 2
    while True:
        try:
            return os.replace(draft, path)
        except PermissionError:
            if os.name != "nt" or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
