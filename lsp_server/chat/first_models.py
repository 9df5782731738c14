"""The model that was connected at each host before the user first connected another.

Format 1 did not store which model a chat's own choice replaced. This stands in for it, so that Connect also overrules
the choice in a chat that is opened later.
"""

import contextlib
import json
from typing import Any

from lsp_server.base.errors import TareError
from lsp_server.base.folders import data_folder, write_atomically
from lsp_server.providers.endpoint import endpoint_from

_FILE = "first-models.json"


def read_first_models() -> dict[str, str]:
    try:
        return dict(json.loads((data_folder() / _FILE).read_bytes())["models"])
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def remember_outgoing(chat_setting: Any) -> None:
    """Call it with the `chat` setting that another is replacing."""
    with contextlib.suppress(TareError, OSError):
        endpoint, models = endpoint_from(chat_setting), read_first_models()
        if endpoint and endpoint.host not in models and (data_folder() / "projects").is_dir():
            stored = {"format": 1, "models": models | {endpoint.host: endpoint.model}}
            write_atomically(data_folder() / _FILE, json.dumps(stored).encode())
