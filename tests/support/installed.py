"""Running what `tare install` wrote, as an agent would."""

import json
import subprocess

from tests.support.driver import environment, tare

SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
LONG_RULES = "".join(f"- Rule {number}: keep every handler short and plain.\n" for number in range(800))  # over 32 KiB


def install(agent, home, *words):
    done = tare("install", agent, *(words or ["--write"]), home=home, cwd=home)
    assert done.returncode == 0, done.stderr
    return done.stdout


def command_of(agent, event, home):
    settings = json.loads((home / SETTINGS[agent]).read_text())
    return (settings[event] if event == "statusLine" else settings["hooks"][event][-1]["hooks"][0])["command"]


def run_hook(agent, event, given, *, home, cwd, **env):
    """What it prints. It must succeed, and print no error."""
    done = subprocess.run(
        command_of(agent, event, home),
        shell=True,
        input=given if isinstance(given, bytes) else json.dumps({"cwd": str(cwd), **given}).encode(),
        cwd=cwd,
        env=environment(home, **env),
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def edit_event(path, text):
    """Writes the file, and returns what Claude Code tells a hook of that."""
    original = path.read_text() if path.exists() else None
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return {"tool_input": {"file_path": str(path), "content": text}, "tool_response": {"originalFile": original}}
