import pytest

from lsp_server.conversation.messages import ToolCall
from lsp_server.conversation.tools import command_of, paths_of, tool_role

PATCH = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Delete File: b.py\n*** End Patch"


@pytest.mark.parametrize(
    ("name", "arguments", "role", "paths"),
    [
        ("Bash", {"command": "ls"}, "shell", ()),
        ("run_shell_command", {"command": "ls"}, "shell", ()),
        ("mcp__box__go", {"cmd": "ls"}, "shell", ()),
        ("read_file", {"absolute_path": "/a.py"}, "read", ("/a.py",)),
        ("read_many_files", {"paths": ["a", "b"]}, "read", ("a", "b")),
        ("mcp__fs__read_text_file", {"path": "a.py"}, "read", ("a.py",)),
        ("str_replace_editor", {"command": "view", "path": "a.py"}, "read", ("a.py",)),
        ("str_replace_editor", {"command": "create", "path": "a.py", "file_text": ""}, "write", ("a.py",)),
        ("str_replace_based_edit_tool", {"command": "undo_edit", "path": "a.py"}, "edit", ("a.py",)),
        ("change", {"filePath": "a.py", "oldString": "a", "newString": "b"}, "edit", ("a.py",)),
        ("apply_patch", PATCH, "edit", ("a.py", "b.py")),
        ("save", {"TargetFile": "a.py", "CodeContent": "x"}, "write", ("a.py",)),
        ("files", {"action": "show", "target": "src/a.py"}, "read", ("src/a.py",)),
        ("mcp__web__go", {"action": "open", "uri": "https://example.com/a.html"}, "other", ()),
        ("mcp__git__log", {"path": "a.py", "before": "2020"}, "other", ("a.py",)),
        ("spawn", {"argv": ["ls"]}, "shell", ()),
        ("look", {"pattern": "x"}, "search", ()),
        ("mcp__jira__create", {"title": "x"}, "other", ()),
    ],
)
def test_a_call_is_known_by_its_name_or_by_its_arguments(name, arguments, role, paths):
    call = ToolCall.of("1", name, arguments)
    assert (tool_role(call), paths_of(call)) == (role, paths)


@pytest.mark.parametrize("command", ["git status", ["git", "status"], ["bash", "-lc", "git status"]])
def test_a_command_as_text_or_as_words(command):
    assert command_of(ToolCall.of("1", "shell", {"command": command})) == "git status"
