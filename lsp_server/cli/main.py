"""The `tare` command. Each command's module has `add_arguments` and `run`, and is imported only when it is used."""

# Only what is built in is imported up here: an agent starts `tare hook` after every edit, and waits for it.
import atexit
import gc
import sys

COMMANDS_BY_JOB = {
    "see the cost": {
        "context": "show what fills one agent's context window",
        "bill": "show what saved conversations paid, and what to change",
        "count": "count the tokens of files",
        "mcp": "measure the tools of MCP servers",
        "verify": "compare Tare's figures with what the agent really sent",
    },
    "find what is lost": {
        "check": "report problems and enforce budgets, also in CI",
        "show": "print your instructions as an agent sends them",
        "compare": "show which text reaches which agent",
    },
    "cut the cost": {
        "fix": "tidy, repair and move instructions without losing a word",
        "off": "switch off a plugin, server, skill, custom agent or tool",
        "on": "switch it on again",
    },
    "carry on a long conversation": {
        "sessions": "list this folder's saved conversations",
        "compact": "turn one into a hand-over note",
        "resume": "save a compacted copy that Claude Code or Codex can open",
        "recall": "find, word for word, what a compaction dropped",
    },
    "set up": {
        "init": "write a first AGENTS.md",
        "install": "put Tare inside Claude Code or Codex",
        "agents": "list the agents that Tare knows",
        "lsp": "run the language server, for an editor",
    },
}
COMMANDS = [name for commands in COMMANDS_BY_JOB.values() for name in commands]


def main() -> int:
    gc.set_threshold(300_000)  # imports make many objects and no garbage, and most commands end below this
    atexit.register(gc.freeze)  # nor is any worth looking for at the exit
    if sys.argv[1:2] == ["hook"]:
        from lsp_server.hooks.main import run_hook

        return run_hook(sys.argv[2:])
    import io
    import os

    from lsp_server.base.errors import TareError
    from lsp_server.base.wording import printable

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        status = run_command(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except (TareError, OSError) as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit would try the write again
        if isinstance(error, BrokenPipeError):
            return 141
        print(f"tare: {printable(str(error))}", file=sys.stderr)
        return 2
    return status


def run_command(words: list[str]) -> int:
    import contextlib
    import importlib

    from lsp_server import __version__
    from lsp_server.cli.parser import Parser
    from lsp_server.tokens.counting import keeping_counts

    if words and words[0] in COMMANDS:
        name, arguments = words[0], words[1:]
        command = importlib.import_module(f"lsp_server.cli.{name}")
        parser = Parser(f"tare {name}", command.__doc__)
    else:
        _refuse_an_unknown_command(words)
        name, arguments = "overview", words
        command = importlib.import_module("lsp_server.cli.overview")
        parser = Parser("tare", f"{command.__doc__}\n{_list_of_commands()}", usage="tare [COMMAND] [DIR] [options]")
        parser.add_argument("--version", action="version", version=f"tare {__version__}")
    command.add_arguments(parser)
    with contextlib.nullcontext() if name == "lsp" else keeping_counts():
        status: int = command.run(parser.parse_intermixed_args(arguments))
    return status


def _refuse_an_unknown_command(words: list[str]) -> None:
    import difflib
    import os

    from lsp_server.base.errors import TareError

    if words and not words[0].startswith("-") and not os.path.exists(words[0]):
        similar = difflib.get_close_matches(words[0], COMMANDS, n=1)
        advice = f"Did you mean `tare {similar[0]}`?" if similar else "See `tare --help`."
        raise TareError(f"{words[0]} is not a folder or a command. {advice}")


def _list_of_commands() -> str:
    lines = []
    for job, commands in COMMANDS_BY_JOB.items():
        lines += [f"{job}:", *(f"  {name:<10}{summary}" for name, summary in commands.items()), ""]
    return "\n".join([*lines, "`tare COMMAND --help` has each command's options and examples."])
