"""Putting one case to an agent and to Tare."""

import contextlib
import hashlib
import io
import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from lsp_server.agents.agent_context import AgentContext
from lsp_server.cli.main import run_command
from lsp_server.verify.running import NoRequest
from scripts.record_agents import CACHES, RECIPES, installed, requests_of
from scripts.record_conformance import Case, laid_out, strings
from scripts.sweep import outcomes
from tests.support.driver import expand


@dataclass(frozen=True, slots=True)
class Comparison:
    case: Case  # with what the agent sent as its expectations
    differences: dict[str, str]  # by path
    refusal: str = ""  # what the agent said, if it would not start


@dataclass(frozen=True, slots=True)
class Bench:
    agent: str
    tare: Sequence[str] = ()  # the command of another Tare; without it, this one, in process
    fresh: bool = False  # run the agent even on a case that it has seen

    def compare(self, case: Case) -> Comparison:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            root = Path(folder).resolve()
            context = laid_out(case, root)
            try:  # first, since the agent writes in its home
                predicted = outcomes.of_tare(case, root, lambda *words: self._ask_tare(context, *words))
            except Exception as error:
                return Comparison(case, {"": f"Tare failed: {error!r}"})
            recorded = self._record(case, root, context)
            if "refusal" in recorded:
                return Comparison(case, {}, recorded["refusal"] or "it said nothing")
            sent = outcomes.of_request(case, root, RECIPES[self.agent], expand(recorded["request"], root), predicted)
        return Comparison(
            outcomes.with_expectations(case, sent, predicted), outcomes.differences(case, sent, predicted)
        )

    def _ask_tare(self, context: AgentContext, command: str, *more: str) -> str:
        words = [command, str(context.folder), "--agent", self.agent, *more]
        if context.model:
            words += ["--model", context.model]
        env = {**context.env, "XDG_CACHE_HOME": str(context.home / ".cache")}
        if self.tare:
            return subprocess.run(
                [*self.tare, *words], cwd="/", env=env, capture_output=True, check=True
            ).stdout.decode()
        with mock.patch.dict(os.environ, env, clear=True), contextlib.redirect_stdout(io.StringIO()) as output:
            with contextlib.redirect_stderr(io.StringIO()):
                run_command(words)
            return output.getvalue()

    def _record(self, case: Case, root: Path, context: AgentContext) -> dict[str, str]:
        """Kept by the case and the program, so that trying a fix to Tare takes no time."""
        program = installed(self.agent)
        inputs = [case.get(key) for key in ("files", "symlinks", "cwd", "env", "model")]
        key = json.dumps([self.agent, program.stat().st_mtime, inputs])
        kept = CACHES / "sweep" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
        if kept.exists() and not self.fresh:
            return dict(json.loads(kept.read_bytes()))
        try:
            request = "\n".join(strings(requests_of(self.agent, program, context)[0]))
            recorded = {"request": request.replace(str(root), "{{root}}")}
        except NoRequest as error:
            recorded = {"refusal": str(error)}
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(recorded))
        return recorded
