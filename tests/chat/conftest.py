import contextlib

import pytest

from tests.support.chat import ChatEditor
from tests.support.endpoint import ScriptedEndpoint


@pytest.fixture
def model():
    with ScriptedEndpoint() as endpoint:
        yield endpoint


@pytest.fixture
def start(home, model):
    """start(repo, chat={…}) gives an editor whose chat is connected to `model`; with chat=None, to nothing."""
    with contextlib.ExitStack() as editors:

        def start(repo, chat=(), **options):
            settings = None if chat is None else model.settings(**dict(chat))
            return editors.enter_context(ChatEditor(repo, home, settings, **options))

        yield start
