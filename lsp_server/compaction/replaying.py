"""Replaying a tool call and its result into the facts."""

import re

from lsp_server.compaction import listings
from lsp_server.compaction.clipping import one_line
from lsp_server.compaction.facts import ConversationFacts, SeenPassage
from lsp_server.compaction.files import TrackedFile, TrackedLine
from lsp_server.compaction.outputs import ToolOutput, output_of, outputs_in_script
from lsp_server.compaction.printed import printed_files
from lsp_server.compaction.steps import NO_RESULT
from lsp_server.conversation import tools
from lsp_server.conversation.actions import FileAction, file_actions
from lsp_server.conversation.answers import answers_in, is_refused_by_user
from lsp_server.conversation.clearing import CLEARED
from lsp_server.conversation.messages import ToolCall, ToolResult, strings_in
from lsp_server.conversation.scripts import calls_in
from lsp_server.conversation.shell import ShellEffects, shell_effects

SHOWN_IN_NOTE = "[Cleared. The hand-over note has the parts in use.]"
_NOT_THE_FILE = (CLEARED, SHOWN_IN_NOTE, "File unchanged since", "Wasted call", "Your command ran successfully")
_WINDOW = re.compile(r"^\[File: (.+) \(\d+ lines total\)\]$", re.MULTILINE)
_STILL_RUNNING = re.compile(r"^(?:Process running with session|Script running with cell) ID (\w+)", re.MULTILINE)
_CUT = re.compile(r"^.*(?:…\d+ (?:tokens|chars) truncated…|\[… cut by the agent …\]|\[\.\.\. omitted \d+ of).*$", re.M)
_BOOKKEEPING = re.compile(r"ToolSearch|Task(?:List|Get)|EnterPlanMode|Skill")  # results that say nothing of the work


def replay(facts: ConversationFacts, call: ToolCall, result: ToolResult) -> None:
    if result.text == NO_RESULT:
        return
    facts.now += 1
    role, output = tools.tool_role(call), output_of(result)
    if is_refused_by_user(result) or answers_in(call, result):
        if role in ("edit", "write"):  # whoever carries on must not take it for made
            _use_files(facts, call, role, ToolOutput("The user refused it.", None, is_error=True))
    elif inner := calls_in(call):
        if tools.PATCH_START not in call.arguments:
            facts.hear("call", call.arguments)
        _run_script(facts, inner, result)
    elif (window := _WINDOW.search(output.text[:600])) and not output.refused:
        _look_through(facts, window[1], call, output)
    elif role == "shell" or "cell_id" in call.input:
        _run_or_poll(facts, call, result, output)
    elif role in ("read", "search", "edit", "write"):
        _use_files(facts, call, role, output)
    elif role == "plan":
        if not output.is_error:
            facts.plans.follow(call, output, facts.now)
            facts.absorbed[call.id] = "Updated the plan"
        facts.hear("call", "\n".join(strings_in(call.input)))
    elif thought := tools.argument(call.input, ("thought", "message")) if call.name in ("think", "finish") else "":
        facts.hear("assistant", thought)
    else:
        facts.hear("call", "\n".join(strings_in(call.input)))
        facts.hear("output", output.text, call.name)
        if output.text.strip() and output.text != CLEARED and not _BOOKKEEPING.fullmatch(call.name):
            about = one_line(tools.argument(call.input, ("description",)) or next(strings_in(call.input), ""), 60)
            facts.reports.append(SeenPassage("output", output.text, facts.now, f"{call.name} {about}".strip()))


def _run_script(facts: ConversationFacts, calls: list[ToolCall], result: ToolResult) -> None:
    whole, commands = output_of(result), [call for call in calls if call.name == "exec_command"]
    has_failed = result.text.startswith("Script failed")
    for call in calls:
        if call.name == "update_plan":
            facts.plans.follow(call, whole, facts.now)
        elif call.name == "apply_patch":
            is_refused = "verification failed" in whole.text or (has_failed and not commands)
            _use_files(facts, call, "edit", ToolOutput(whole.text if is_refused else "", None, is_refused))
    if commands:
        facts.absorbed.pop(calls[0].id, None)
    if len(outputs := outputs_in_script(whole.text)) == len(commands) > 1:
        for call, output in zip(commands, outputs, strict=True):
            _run(facts, call.id, call.input["cmd"], _effects(call, call.input["cmd"]), output)
    elif commands:
        each = [_effects(call, call.input["cmd"]) for call in commands]
        effects = ShellEffects(
            [action for one in each for action in one.actions],
            [printer for one in each for printer in one.printers],
            all(one.only_looks for one in each),
        )
        command = "; ".join(call.input["cmd"] for call in commands)
        if running := _STILL_RUNNING.match(result.text):
            facts.running[running[1]] = command, facts.now
        _run(facts, calls[0].id, command, effects, whole, has_ended=not running)


def _run_or_poll(facts: ConversationFacts, call: ToolCall, result: ToolResult, output: ToolOutput) -> None:
    running = _STILL_RUNNING.search(result.text[:200])
    polled, _ = facts.running.pop(str(call.input.get("session_id") or call.input.get("cell_id")), ("", 0))
    if polled and not output.text.strip():
        facts.absorbed[call.id] = f"Waited for `{one_line(polled, 80)}`"
    if polled and call.input.get("chars") == "\x03":  # stopped on purpose
        return
    command = polled or tools.command_of(call) or ""
    facts.hear("call", tools.argument(call.input, ("sandbox_permissions",)) or "")  # what it took to be allowed
    if running:
        facts.running[running[1]] = command, facts.now
    effects = ShellEffects([], [], only_looks=False) if polled else _effects(call, command)
    _run(facts, call.id, command, effects, output, has_ended=not running)


def _effects(call: ToolCall, command: str) -> ShellEffects:
    return shell_effects(command, tools.argument(tools.arguments_of(call), tools.FOLDER_KEYS) or "")


def _run(
    facts: ConversationFacts,
    call_id: str,
    command: str,
    effects: ShellEffects,
    output: ToolOutput,
    *,
    has_ended: bool = True,
) -> None:
    output = ToolOutput(output.text.removeprefix(command + "\n"), output.exit_code, output.is_error)  # an echo
    broken = output.is_error or bool(output.exit_code) or (output.refused and output.text.count("\n") < 3)
    is_patch = tools.PATCH_START in command
    # A later command of the line may be what failed, so only a lone read or a patch is taken as not done.
    for action in () if broken and is_patch else effects.actions:
        _apply(facts, action, output)
    shown = [] if broken and len(effects.printers) < 2 else list(printed_files(effects.printers, output.text))
    for reads, text in shown:
        _read(facts, reads, text)
    facts.hear("call", command)
    if not broken and is_patch:
        facts.absorbed[call_id] = _in_few_words(effects.actions)
    elif shown and effects.only_looks:
        facts.absorbed[call_id] = _in_few_words([read for reads, _ in shown for read in reads])
    if not (effects.only_looks and shown and all(p.read or p.text is not None for p in effects.printers)):
        facts.hear("output", output.text, one_line(command, 60) or "a command")
    if has_ended and not effects.only_looks and command and (broken or not is_patch) and output.text != CLEARED:
        facts.attempts.add(command, output, facts.now, failed=output.failed)
        for path, number in listings.error_places(output.text[-20_000:]) if output.failed else ():
            file = facts.files.find(path)
            if file and 0 < number <= len(file.lines) and (line := file.lines[number - 1]):
                line.blamed_at = facts.now


def _use_files(facts: ConversationFacts, call: ToolCall, role: tools.ToolRole, output: ToolOutput) -> None:
    actions = file_actions(call, role)
    is_folder = role == "read" and "files and directories" in output.text[:200]
    if role == "search" or is_folder or (role == "read" and not any(action.line for action in actions)):
        facts.hear("output", output.text, call.name)
    facts.hear("call", "\n".join(strings_in(call.input)) if role == "search" else "\n".join(tools.paths_of(call)))
    if is_folder or (role == "read" and output.refused and output.text.count("\n") < 3):
        return
    refused = role in ("edit", "write") and output.refused
    if refused and len(actions) > 1:  # a patch fails as a whole, and its message names the file at fault
        actions = [action for action in actions if action.path.rpartition("/")[2] in output.text] or actions[:1]
    for action in actions:
        if refused:
            file = facts.files.at(action.path)
            facts.attempts.add(f"edit {file.path}", output, facts.now, failed=True)
            for line in file.lines_like(action.old):
                line.blamed_at = facts.now
        elif action.kind == "read":
            _read(facts, [action], output.text if action.line else "")
        else:
            _apply(facts, action, output)
    if actions and not refused and role != "search":
        facts.absorbed[call.id] = _in_few_words(actions)
        if role == "edit":
            facts.files.at(actions[-1].path).show(listings.numbered_lines(output.text))


def _look_through(facts: ConversationFacts, path: str, call: ToolCall, output: ToolOutput) -> None:
    """SWE-agent's windowed editor names the file in its output, not in the call."""
    file = facts.files.at(path)
    verb = (tools.command_of(call) or call.name).lstrip()
    if verb.startswith(("edit", "insert", "create")):
        file.forget_text()  # lines beyond the window have moved
        file.changed_at = facts.now
        if facts.counts_edits and not verb.startswith("create"):
            file.edits += 1
    file.read_at = facts.now
    _mark_read(facts.now, file.show(listings.search_hits(output.text, path).get(path, {})))


def _apply(facts: ConversationFacts, action: FileAction, output: ToolOutput) -> None:
    if action.kind == "search":
        for path, listing in listings.search_hits(output.text, action.path).items():
            for line in facts.files.at(path).show(listing):
                line.found_at = facts.now
        return
    file = facts.files.at(action.path)
    facts.attempts.forget(f"edit {file.path}")
    is_first_hunk = file.changed_at < facts.now  # those of one patch are one edit
    if facts.counts_edits and is_first_hunk and action.kind in ("replace", "insert", "alter"):
        file.edits += 1
    file.changed_at, file.deleted = facts.now, action.kind == "delete"
    old, new = (text.replace("\r\n", "\n") for text in (action.old, action.new))
    holders = [file, *file.printed_in]
    for holder in holders:
        holder.stale |= action.kind == "alter"
        if action.kind in ("write", "reset", "delete"):
            holder.forget_text()
    edited: list[TrackedLine] = []
    if action.kind == "write":
        file.written = True
        file.show(listings.plain_lines(new, 1))
    elif action.kind == "insert":
        edited = file.insert(action.line or 0, new)
    elif action.kind == "replace":
        for holder in [holder for holder in holders if old and holder.has(old)] or [file]:
            edited += holder.replace(old, new, everywhere=action.whole)
    for line in edited:
        line.edited_at = facts.now


def _read(facts: ConversationFacts, reads: list[FileAction], text: str) -> None:
    files = [facts.files.at(read.path) for read in reads]
    for each in files:
        each.read_at = facts.now
    if not text.strip() or text.startswith(_NOT_THE_FILE):
        return
    # The lines that follow a cut in the output have no known place.
    start, *later = (part.strip("\n") if index else part for index, part in enumerate(_CUT.split(text)))
    file: TrackedFile = files[0]
    numbered = listings.numbered_lines(text)
    if (line := reads[0].line) or (numbered and len(files) == 1):
        listing = numbered or listings.plain_lines(start, line or 1)
        is_whole = reads[0].whole and len(listing) == max(listing) and not later
        _mark_read(facts.now, file.show(listing, whole=is_whole))
        unplaced = [] if numbered else later
    else:
        file, unplaced = facts.files.printed_together(files), [start, *later]
    for part in unplaced:
        _mark_read(facts.now, file.show_somewhere(listings.without_search_hits(part)))


def _mark_read(now: int, lines: list[TrackedLine]) -> None:
    for line in lines:
        # A narrow look of a moment ago says more than a wide one now.
        if len(lines) <= line.read_among * (1 + (now - line.read_at) / 4) or not line.read_among:
            line.read_at, line.read_among = now, len(lines)


def _in_few_words(actions: list[FileAction]) -> str:
    verb = "Read" if actions and actions[0].kind == "read" else "Changed"
    return f"{verb} {one_line(', '.join(dict.fromkeys(action.path for action in actions)), 400)}"
