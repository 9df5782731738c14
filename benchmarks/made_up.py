"""A made-up project, with its user's saved conversations, at any multiple of the usual size."""

import itertools
import json
import os
import sys
from pathlib import Path

from benchmarks.context import LINES
from tests.bill.history import Talk
from tests.support.driver import lay_out
from tests.support.git import commit
from tests.support.heavy import SERVER


class MadeUp:
    """At usual size: 12 sections (14 KB), 10 skills, 5 rules, 3 nested files, 1,000 files and one MCP server.

    The latest conversation has 50 tool calls, and so have three earlier ones.
    """

    def __init__(self, root: Path, scale: int) -> None:
        self.repo, self.home, self.scale = root / "repo", root / "home", scale
        self.path = self.repo / "AGENTS.md"
        sentences = (" ".join(line.split()).strip("#`>-|=<") for line in LINES if len(line) > 40 and "@" not in line)
        self._sentences, self._code, self._edits = itertools.cycle(sentences), itertools.cycle(LINES), itertools.count()
        self._parts = "".join(f"## Part {n}\n\nIn `src/{n}/`:\n{self.prose(20)}\n" for n in range(12 * scale))
        lay_out(root, {f"repo/{name}": text for name, text in self._files().items()} | {"home/server.py": SERVER})
        commit(self.repo)
        for number in range(3 * scale):
            self._conversation(50).save(self.home, f"earlier-{number}")
        self._latest = self._conversation(50 * scale)
        self.saved: Path = self._latest.save(self.home, "latest-one")
        self._records, self._bytes = len(self._latest.records), self.saved.stat().st_size

    def prose(self, lines: int) -> str:
        return "".join(f"{line}\n" for line in itertools.islice(self._sentences, lines))

    def edited_text(self) -> str:
        """AGENTS.md as it has never been before."""
        return f"# Top\n\n{self._parts}Edit {next(self._edits)}.\n"

    def go_on(self) -> None:
        """One more turn, with a tool call, in the latest conversation."""
        saved = len(self._latest.records)
        self._read(self._latest.say(), step=50 * self.scale)
        with self.saved.open("a", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(record)}\n" for record in self._latest.records[saved:])

    def rewind(self) -> None:
        """Takes those turns back, so that the conversation keeps its size."""
        del self._latest.records[self._records :]
        os.truncate(self.saved, self._bytes)

    def _files(self) -> dict[str, str]:
        scale, server = self.scale, {"command": sys.executable, "args": [str(self.home / "server.py")]}
        files = {
            "AGENTS.md": self.edited_text(),
            "CLAUDE.md": "@AGENTS.md\n",
            ".mcp.json": json.dumps({"mcpServers": {"tickets": server}}),
            "package.json": json.dumps({"scripts": {"test": "vitest"}}),
        }
        for n in range(10 * scale):
            header = f"---\ndescription: {json.dumps(self.prose(2))}\n---\n"
            files[f".claude/skills/s{n}/SKILL.md"] = header + self.prose(40)
        files |= {f".claude/rules/r{n}.md": f"---\npaths: src/{n}/**\n---\n{self.prose(20)}" for n in range(5 * scale)}
        files |= {f"src/{n}/AGENTS.md": self.prose(20) for n in range(3 * scale)}
        return files | {f"src/{n // 20}/{n}.py": "" for n in range(1000 * scale)}

    def _conversation(self, calls: int) -> Talk:
        talk = Talk(self.repo)
        talk.attach("prompt_snapshot", systemPrompt=[self.prose(200)], tools=[])
        for step in range(calls):
            if step % 20 == 0:
                talk.say(f"Go on with part {step}.")
            self._read(talk, step)
        return talk

    def _read(self, talk: Talk, step: int) -> None:
        shown = "\n".join(f"{n}\t{line}" for n, line in enumerate(itertools.islice(self._code, 80), start=1))
        talk.call("Read", shown, {"file_path": f"m{step % 50}.py"}, read=20_000 + 900 * step, written=900)
