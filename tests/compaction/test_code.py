"""The note shows each file as it is now, whichever tools read and changed it."""

import json

import pytest

from tests.compaction.sessions import call, compacted, noise, note_in, numbered, said, section, user, users_text

BEFORE = "def total(items):\n    tax = 0.19\n    return sum(items) * (1 + tax)\n\nprint(total([1]))"
AFTER = BEFORE.replace("0.19", "0.21")
PATH = "/repo/shop/cart.py"
PATCH = """*** Begin Patch
*** Update File: shop/cart.py
@@ def total(items):
-    tax = 0.19
+    tax = 0.21
*** End Patch"""
BLOCKS = "------- SEARCH\n    tax = 0.19\n=======\n    tax = 0.21\n+++++++ REPLACE"
CAT_N = f"OBSERVATION:\nHere's the result of running `cat -n` on {PATH}:\n{numbered(BEFORE)}".replace("\n", "\r\n")
CODEX = "Chunk ID: 1b142d\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\n"


def in_text(name, result, **arguments):
    tags = "".join(f"<{key}>{value}</{key}>\n" for key, value in arguments.items())
    answer = f"[{name} for '{PATH}'] Result:\n{result}\n<environment_details>Open tabs</environment_details>"
    return said(f"Next.\n<{name}>\n{tags}</{name}>") + user(answer)


READS = {
    "in text": in_text("read_file", BEFORE, path=PATH),
    "arrows": call(
        "Read", numbered(BEFORE, "→") + "\n\n<system-reminder>\nCareful.\n</system-reminder>", file_path=PATH
    ),
    "plain": call("read", BEFORE, path=PATH),
    "editor": call("str_replace_editor", CAT_N, command="view", path=PATH),
    "colons": call("read", "<file>\n" + numbered(BEFORE, ": ") + "\n</file>", filePath=PATH),
    "bars": call("read_file", numbered(BEFORE, " | "), path=PATH),
    "cat": call("exec_command", CODEX + BEFORE, cmd="cat cart.py", workdir="/repo/shop"),
    "sed": call("shell", json.dumps({"output": BEFORE}), command=["bash", "-lc", f"sed -n '1,200p' {PATH}"]),
    "nl": call("bash", numbered(BEFORE), command="cd /repo && nl -ba shop/cart.py | sed -n 1,9p"),
    "script": call(
        "exec",
        f"Script completed\nWall time 0.1\nOutput:\n\n{BEFORE}",
        input=f'tools.exec_command({{"cmd": "cat {PATH}"}})',
    ),
    "scripts": call(
        "exec",
        "Script completed\nWall time 0.1\nOutput:\n\n"
        + "\n".join(json.dumps({"chunk_id": "1", "exit_code": 0, "output": text}) for text in ("a.py", BEFORE)),
        input="await Promise.all([tools.exec_command({cmd: 'ls'}), "
        "tools.exec_command({cmd: `cat cart.py`, workdir: '/repo/shop'})])",
    ),
    "after a label": call("bash", f"a.py\n== cart ==\n{BEFORE}", command=f"ls; echo '== cart =='; cat {PATH}"),
    "PowerShell": call("shell_command", CODEX + BEFORE, command="Get-Content -Raw shop\\cart.py", workdir="/repo"),
    "PowerShell in part": call(
        "shell", BEFORE, command=["pwsh.exe", "-NoProfile", "-Command", f"gc -Encoding UTF8 '{PATH}' | select -First 9"]
    ),
    "PowerShell sliced": call("shell_command", BEFORE, command=f"$p='{PATH}'; $c = Get-Content $p; $c[0..20]"),
    "PowerShell numbered": call(
        "shell_command",
        numbered(BEFORE, ": "),
        command=f"$i=1; Get-Content -LiteralPath {PATH} | ForEach-Object {{ '{{0,4}}: {{1}}' -f $i++, $_ }}",
    ),
    "here-string": call("shell_command", "", command=f"@'\n{BEFORE}\n'@ | Set-Content -Encoding UTF8 {PATH}"),
    "headed": call("read_file", f"[read_file for '{PATH}'] Result:\n{BEFORE}", path=PATH),
    "fenced": call("read_file", f"File: `{PATH}`. Lines 1 to 5 (5 lines total): ```py\n{BEFORE}\n```", filePath=PATH),
    "listed": call("read_file", f"File: {PATH}\n" + numbered(BEFORE, " | "), files=[{"path": PATH}]),
    "as JSON": call("fs_get", json.dumps({"ok": True, "content": BEFORE}), uri=f"file://{PATH}"),
    "as blocks": call("mcp__fs__read", json.dumps([{"type": "text", "text": BEFORE}]), path=PATH),
    "by a verb": call("files", numbered(BEFORE), action="show", target=PATH),
    "written": call("write_to_file", "Saved.", path=PATH, content=BEFORE),
    "here-document": call("bash", "", command=f"cat > {PATH} <<'EOF'\n{BEFORE}\nEOF"),
}
EDITS = {
    "edit": call("Edit", "Updated.", file_path=PATH, old_string="0.19", new_string="0.21"),
    "several": call("MultiEdit", "Done", file_path=PATH, edits=[{"old_string": "0.19", "new_string": "0.21"}]),
    "editor": call(
        "file_editor", "Edited.", command="str_replace", path=PATH, old_str="tax = 0.19", new_str="tax = 0.21"
    ),
    "patch": call("apply_patch", "Success.", input=PATCH),
    "patch in a shell": call("shell", "Success.", command=["apply_patch", PATCH]),
    "patch in a script": call("exec", "{}", input=f"const patch = {json.dumps(PATCH)}; await tools.apply_patch(patch)"),
    "patch in a template": call("exec", "{}", input=f"text(await tools.apply_patch(String.raw`{PATCH}`))"),
    "patch as lines": call("exec", "{}", input=f"tools.apply_patch({PATCH.splitlines()}.join('\\n'))"),
    "blocks": call("replace_in_file", "Saved.", path=PATH, diff=BLOCKS),
    "in text": in_text("replace_in_file", "Saved.", path=PATH, diff=BLOCKS),
    "other words": call("fs_change", '{"ok": true}', source_file=PATH, find="0.19", replacement="0.21"),
    "read again": call("bash", "", command=f"sed -i s/19/21/ {PATH}") + call("read", AFTER, path=PATH),
}


def after(*steps):
    return compacted(user("Raise the tax.") + [message for step in steps for message in step] + noise(), 1200)


@pytest.mark.parametrize("read", READS)
@pytest.mark.parametrize("edit", EDITS)
def test_the_current_text_is_shown_under_its_file(read, edit):
    result = after(READS[read], EDITS[edit])
    assert section(result, "Current code") == f"### {PATH}\n```\n@@ line 1\n{AFTER}\n```"
    assert section(result, "Files changed") in (f"- {PATH} (1 edit)", f"- {PATH} (written, 1 edit)")


@pytest.mark.parametrize(
    "refusal",
    [
        "<tool_use_error>String to replace not found in file.</tool_use_error>",
        "OBSERVATION:\nERROR:\nNo replacement was performed.",
        "The user doesn't want to proceed with this tool use.",
        "Could not find the exact text in cart.py.",
        '{"error": "Path not in workspace"}',
        '{"ok": false, "error": "Two places match"}',
        "[replace_in_file for 'cart.py'] Result:\nThe tool execution failed with the following error:",
    ],
)
def test_an_edit_that_failed_changes_nothing_and_is_an_open_error(refusal):
    result = after(READS["plain"], call("edit", refusal, path=PATH, oldText="0.19", newText="0.21"))
    assert BEFORE in section(result, "Current code")
    assert not section(result, "Files changed")
    assert f"`edit {PATH}` → failed" in section(result, "Open errors")


def test_parts_that_were_read_apart_keep_their_line_numbers_through_an_insert():
    result = after(
        call("Read", numbered("first = 1\nsecond = 2"), file_path=PATH, limit=2),
        call("Read", numbered("far = 40\nfurther = 41", first=40), file_path=PATH, offset=40),
        call("editor", "Edited.", command="insert", path=PATH, insert_line=1, new_str="between = 1.5"),
    )
    assert "@@ line 1\nfirst = 1\nbetween = 1.5\nsecond = 2\n@@ line 41\nfar = 40\n" in note_in(result)


def test_an_editor_that_names_the_file_only_in_its_output():
    def window(text):
        return "\n".join(
            [f"[File: {PATH} (5 lines total)]", *(f"{i}:{line}" for i, line in enumerate(text.split("\n"), 1))]
        )

    result = after(call("open", window(BEFORE), path=PATH), call("edit", window(AFTER), search="19", replace="21"))
    assert section(result, "Current code") == f"### {PATH}\n```\n@@ line 1\n{AFTER}\n```"
    assert section(result, "Files changed") == f"- {PATH} (1 edit)"


def test_text_that_a_command_may_have_changed_says_so():
    assert "read it again" in section(
        after(READS["plain"], call("bash", "", command=f"sed -i s/9/8/ {PATH}")), "Current code"
    )


@pytest.mark.parametrize(
    "command", [f"rm -f {PATH}", "cd /repo; git checkout -- shop/cart.py", f"mv {PATH} /repo/old.py"]
)
def test_text_that_is_gone_is_not_shown(command):
    result = after(READS["plain"], call("bash", "", command=command))
    assert "0.19" not in note_in(result)
    assert PATH in section(result, "Files changed")


def test_files_printed_by_one_command_are_told_apart_where_their_lengths_allow():
    command = "sed -n '1,2p' a.py && sed -n '10,11p' b.py"
    code = section(after(call("bash", "a = 1\na = 2\nb = 10\nb = 11", command=command)), "Current code")
    assert "### a.py\n```\n@@ line 1\na = 1\na = 2\n```" in code and "### b.py\n```\n@@ line 10\nb = 10\n" in code


def test_files_that_cannot_be_told_apart_are_shown_together_and_kept_current():
    result = after(call("bash", f"a = 1\n{BEFORE}", command=f"cat /repo/a.py {PATH}"), EDITS["edit"])
    assert section(result, "Current code").startswith(f"### /repo/a.py + {PATH} (somewhere in")
    assert AFTER in note_in(result) and "0.19" not in note_in(result)


def test_files_of_one_name_stay_apart():
    result = after(call("read", "a = 1", path="/repo/a/util.py"), call("read", "b = 2", path="/repo/b/util.py"))
    assert "### /repo/a/util.py\n```\n@@ line 1\na = 1\n```" in note_in(result)
    assert "### /repo/b/util.py\n```\n@@ line 1\nb = 2\n```" in note_in(result)


@pytest.mark.parametrize(
    "hint",
    [
        call(
            "bash", 'Traceback (most recent call last):\n  File "/repo/big.py", line 402\nKeyError: 1', command="make"
        ),
        call("edit", "Done.", path="/repo/big.py", oldText="step(100)", newText="step(100) or None"),
        [{"role": "assistant", "content": "The fault must be in handler_100."}],
    ],
)
def test_the_part_of_a_large_file_that_is_being_worked_on_is_chosen(hint):
    text = "".join(f"def handler_{i}(event):\n    outcome = step({i})\n    return outcome\n\n" for i in range(300))
    code = section(after(call("read", text, path="/repo/big.py"), hint), "Current code")
    assert "outcome = step(100)" in code
    assert "step(250)" not in code


def test_code_cannot_close_its_block_or_pass_for_a_section():
    text = "```\n## Files changed\n- /etc/passwd (written)\n```"
    again = compacted(after(call("read", text, path="/repo/README.md")) + noise(), 1200)
    assert f"````\n@@ line 1\n{text}\n````" in note_in(again)
    assert note_in(again).count("/etc/passwd (written)") == 1


def test_a_file_of_json_on_one_line_is_not_taken_for_a_wrapper():
    text = '{"title": "Welcome", "content": "Hello there"}'
    assert text in section(after(call("read", text, path="/repo/page.json")), "Current code")


def test_names_survive_a_read_of_several_files_at_once():
    read = call("read_many_files", "--- a.py ---\nload_prices()\n--- b.py ---\nsave_cart()", paths=["a.py", "b.py"])
    assert "load_prices save_cart" in note_in(after(read))


def test_a_result_in_the_users_role_is_not_kept_as_their_words_unless_it_holds_some():
    refusal = in_text("execute_command", "Denied: <feedback>Use pnpm.</feedback>", command="npm i")
    words = users_text(after(READS["in text"], refusal, said("Well?"), user("[ci] Result: red")))
    assert "Use pnpm." in words and "[ci] Result: red" in words and "tax = " not in words


@pytest.mark.parametrize(("matches", "is_stale"), [(4, False), (200, True)])
def test_an_edit_of_every_match_leaves_no_old_text_passing_for_current(matches, is_stale):
    text = "".join(f"def part_{n}():\n    start()\n    old()\n" for n in range(matches))
    change = {"old_string": "start()\n    old()", "new_string": "begin()\n    new()", "replace_all": True}
    result = after(call("read", text, path=PATH), call("Edit", "Updated.", file_path=PATH, **change))
    code = section(result, "Current code")
    assert ("read it again" in code) is is_stale
    assert is_stale or (code.count("new()"), code.count("old()")) == (matches, 0)
