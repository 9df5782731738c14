"""Where Tare keeps its own files."""

from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """Chats and memory: never deleted by Tare."""
    return platformdirs.user_data_path("tare", appauthor=False)


def cache_folder() -> Path:
    """Whatever can be made again."""
    return platformdirs.user_cache_path("tare", appauthor=False)
