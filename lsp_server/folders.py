"""Where Tare keeps its own files."""

from pathlib import Path


def data_folder() -> Path:
    """Chats and memory: never deleted by Tare."""
    import platformdirs  # on use: it takes 10 ms

    return platformdirs.user_data_path("tare", appauthor=False)


def cache_folder() -> Path:
    """Whatever can be made again."""
    import platformdirs

    return platformdirs.user_cache_path("tare", appauthor=False)
