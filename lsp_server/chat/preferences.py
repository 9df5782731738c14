"""What /config remembers for a project. It lives in Tare's data folder, where the project cannot set it."""

import json
from pathlib import Path

from filelock import FileLock

from lsp_server.base.errors import TareError
from lsp_server.base.folders import write_atomically
from lsp_server.chat.store import make_folder, project_folder

FORMAT = 1


def read_preferences(root: Path) -> dict[str, bool]:
    path = project_folder(root) / "config.json"
    try:
        stored = json.loads(path.read_bytes())
        return {name: value for name, value in stored.items() if isinstance(value, bool)}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, AttributeError, RecursionError):
        raise TareError(f"{path} is not a JSON object. Repair or delete it.") from None


def set_preference(root: Path, name: str, value: bool) -> None:
    folder = project_folder(root)
    make_folder(folder)
    with FileLock(folder / "config.lock"):
        stored = {"format": FORMAT, **read_preferences(root), name: value}
        write_atomically(folder / "config.json", json.dumps(stored, indent=2).encode())
