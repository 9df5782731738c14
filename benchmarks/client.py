"""An editor with a panel, as the server sees one."""

# mypy: allow-untyped-calls
import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.made_up import MadeUp
from benchmarks.measuring import seconds
from tests.support.driver import Editor
from tests.support.editing import come_to_rest
from tests.support.endpoint import ScriptedEndpoint

_LIKE_VS_CODE = {
    "textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}},
    "workspace": {"applyEdit": True},
}


class Client(Editor):
    """It has AGENTS.md open, declines what it is asked, and keeps what the extension would pass on to the panel."""

    def __init__(self, project: MadeUp, model: ScriptedEndpoint) -> None:
        self.project, self._versions, self._is_analysed = project, itertools.count(2), False
        self.for_the_panel: list[dict[str, Any]] = []
        self.views: dict[str, list[dict[str, Any]]] = {}
        options = {"chat": model.settings(window=10**7), "chatApprovals": True}
        super().__init__(project.repo, project.home, options, capabilities=_LIKE_VS_CODE)
        self.open(project.path)
        transcript = self.request("tare/chat/open", {})
        self.chat = {"sessionId": transcript["state"]["sessionId"]}
        self.empty = {"type": "transcript", "transcript": transcript}
        come_to_rest(self, 2)

    def receive(self, timeout: float = 600) -> Any:
        message = super().receive(timeout)
        kind, params = message.get("method", "").removeprefix("tare/chat/"), message.get("params")
        if kind == "tare/changed":
            self._is_analysed = True
        elif kind in ("state", "transcript"):
            self.for_the_panel.append({"type": kind, kind: params})
        elif kind in ("entry", "delta"):
            self.for_the_panel.append({"type": kind, **params})
        if kind == "entry" and params["entry"]["status"] == "waiting":
            answer = {**self.chat, "entryId": params["entry"]["id"], "choice": "no"}
            self._send(id="declined", method="tare/chat/answer", params=answer)
        return message

    def after_a_keystroke(self, work: Callable[[], object]) -> float:
        """The seconds that `work` takes. It then waits for the server to come to rest, so nothing is left over."""
        self.project.go_on()
        self._is_analysed = False
        self.change(self.project.path, self.project.edited_text(), next(self._versions))
        taken = seconds(work)
        self.wait(lambda: self._is_analysed)
        come_to_rest(self, 0.02)
        return taken

    def at_rest(self, work: Callable[[], object]) -> float:
        """The seconds that `work` takes once the server has dealt with a keystroke."""
        self.after_a_keystroke(lambda: None)
        return seconds(work)

    @contextlib.contextmanager
    def viewing(self, name: str) -> Iterator[None]:
        self.views[name] = self.for_the_panel = []
        yield
        self.for_the_panel = []

    def say(self, text: str) -> None:
        self.request("tare/chat/send", {**self.chat, "text": text})
        failed = [each for each in self.for_the_panel if each["type"] == "entry" and each["entry"]["kind"] == "error"]
        assert not failed, failed
