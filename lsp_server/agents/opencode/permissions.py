"""OpenCode's rules of permission, which also decide what a request offers."""

import fnmatch
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from lsp_server.agents.agent_context import AgentContext
from lsp_server.agents.opencode.agents import default_agent
from lsp_server.agents.opencode.settings import settings
from lsp_server.markdown.front_matter import meaning
from lsp_server.workspace.config import merged, parse_json, table

_EDITING = ("write", "edit", "patch", "apply_patch")


class Rule(NamedTuple):
    tool: str  # a pattern, as is `target`
    target: str
    denies: bool


class Permissions(NamedTuple):
    """The last rule that matches decides."""

    rules: tuple[Rule, ...]

    def denies(self, tool: str, target: str) -> bool:
        matching = [rule for rule in self._of(tool) if fnmatch.fnmatchcase(target, rule.target)]
        return bool(matching) and matching[-1].denies

    def removes(self, tool: str) -> bool:
        """Whether the tool is left out of the request."""
        rules = self._of("edit" if tool in _EDITING else tool)
        return bool(rules) and rules[-1].target == "*" and rules[-1].denies

    def _of(self, tool: str) -> list[Rule]:
        return [rule for rule in self.rules if fnmatch.fnmatchcase(tool, rule.tool)]


def permissions(start: AgentContext) -> Permissions:
    """Those of the agent that a conversation starts with."""
    name, agent = default_agent(start)
    shared = _as_table(settings(start))
    if text := start.env.get("OPENCODE_PERMISSION"):
        shared = merged([shared, parse_json(text).data])
    built_in = {"task": {"general": "deny"}} if name == "plan" else {}
    return Permissions((*_rules(built_in), *_rules(shared), *_rules(_as_table(agent.fields))))


def _as_table(fields: Mapping[str, Any]) -> dict[str, Any]:
    """`tools` is the older way to say the same."""
    tools = table(fields, "tools").items()
    older = {"edit" if tool in _EDITING else tool: "allow" if meaning(on) else "deny" for tool, on in tools}
    written = fields.get("permission")
    return older | ({"*": written} if isinstance(written, str) else dict(table(fields, "permission")))


def _rules(by_tool: Mapping[str, Any]) -> Iterator[Rule]:
    for tool, choice in by_tool.items():
        for target, action in choice.items() if isinstance(choice, Mapping) else [("*", choice)]:
            yield Rule(tool, target, action == "deny")
