"""What the chat stores, when the disk is full and when two windows write at once."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from lsp_server.chat import memory
from lsp_server.chat.preferences import read_preferences, set_preference
from tests.support.chat import ChatEditor

# Past a limit on a file's size, Python would keep compiled files that are cut short.
SERVER = [sys.executable, "-B", "-m", "lsp_server", "lsp"]


@pytest.fixture
def editor(make_repo, home, model):
    with ChatEditor(make_repo({}), home, model.settings(), command=SERVER) as editor:
        yield editor


@pytest.fixture
def set_room():
    """set_room(editor, bytes) limits the size of each file that its server writes; None lifts the limit."""
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("only Linux can limit a process that is running")

    def set_room(editor, room):
        limit = resource.RLIM_INFINITY if room is None else room
        resource.prlimit(editor.process.pid, resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))

    return set_room


@pytest.mark.parametrize("room", [0, 20, 400])
def test_what_was_said_on_a_full_disk_is_saved_once_there_is_room(tmp_path, editor, start, model, set_room, room):
    set_room(editor, room)
    assert "not being saved" in editor.say("One")
    editor.say("Two")
    set_room(editor, None)
    assert "not being saved" not in editor.say("Three")
    assert editor.entries["unsaved"]["kind"] == "notice"
    second = start(tmp_path / "repo")
    entries = second.resume(editor.session)["entries"]
    assert [entry["text"] for entry in entries] == ["One", "Done.", "Two", "Done.", "Three", "Done."]
    editor.say("Four")
    assert [each["content"] for each in model.requests[-1]["messages"][1::2]] == ["One", "Two", "Three", "Four"]


def test_a_setting_or_a_note_that_cannot_be_saved_says_so_and_harms_no_other(home, editor, set_room):
    editor.say("/config autocompact off")
    editor.say("/memory add style Tabs")
    stored = {path: path.read_bytes() for path in home.rglob("*") if path.name in ("config.json", "style.md")}
    set_room(editor, 10)
    assert "config.json cannot be used: file too large" in editor.say("/config automemory on").replace("\\", "")
    assert "style.md cannot be written: File too large" in editor.say("/memory add style Spaces").replace("\\", "")
    assert len(stored) == 2 and stored == {path: path.read_bytes() for path in stored}
    assert not list(home.rglob(".tare-*"))


def test_notes_and_settings_that_are_saved_at_once_are_all_kept(tmp_path):
    def save(number):
        set_preference(tmp_path, f"choice{number}", True)
        return memory.save(tmp_path, "style", "preference", "How we write", f"Note {number}.")

    with ThreadPoolExecutor(4) as pool:
        [topic] = set(pool.map(save, range(8)))
    assert all(f"Note {number}." in topic.read_text() for number in range(8))
    assert len(read_preferences(tmp_path)) == 8


def test_a_topic_that_the_user_edited_keeps_its_form_and_its_link(tmp_path):
    (own := tmp_path / "style.md").write_bytes(b"\xef\xbb\xbfTabs.\r\n")
    (topic := memory.topic_path(tmp_path, "style")).parent.mkdir(parents=True)
    topic.symlink_to(own)
    memory.save(tmp_path, "style", "preference", "How we write", "Short lines.")
    assert (own.read_bytes(), topic.is_symlink()) == (b"\xef\xbb\xbfTabs.\r\n\r\nShort lines.\r\n", True)
