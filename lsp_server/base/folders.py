"""Where Tare keeps its own files, and how it writes any file."""

import os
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
        os.replace(name, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # a failed write names no file
    finally:
        Path(name).unlink(missing_ok=True)
