"""What the user has decided in one chat, and the records that store it."""

from dataclasses import dataclass, field
from pathlib import Path

from lsp_server.base.items import ItemId
from lsp_server.chat.store import ChatRecord


@dataclass(slots=True)
class ChatChoices:
    agent: str | None = None
    planning: bool = False
    models: dict[str, str] = field(default_factory=dict)  # by host: a model's name means nothing at another
    replaced_models: dict[str, str] = field(default_factory=dict)  # by host: the connected one, at that choice
    # By host: the best guess at that, since format 1 did not store it.
    earlier_models: dict[str, str] = field(default_factory=dict)
    switches: dict[str, bool] = field(default_factory=dict)  # whether it is on, by `ItemId` as text
    consents: dict[Path, bool] = field(default_factory=dict)  # whether a file from outside the project may be sent
    found_tools: set[str] = field(default_factory=set)  # MCP tools that are no longer deferred
    # By host and model, as a local server or an overflow error gave it. Never stored, since it may change.
    windows: dict[tuple[str, str], int] = field(default_factory=dict)
    untold_windows: set[tuple[str, str]] = field(default_factory=set)  # the server was asked, and does not say

    def is_off(self, item: ItemId | None) -> bool:
        return item is not None and not self.switches.get(str(item), True)

    def model_at(self, host: str, connected: str) -> str:
        """A model that is connected later wins over the chat's choice."""
        replaced = self.replaced_models.get(host) or self.earlier_models.get(host, connected)
        return (self.models.get(host) or connected) if replaced == connected else connected

    def model_records(self, host: str, connected: str) -> list[ChatRecord]:
        """What a turn stores, so that Connect overrules a choice for good, and also after a restart."""
        if not self.models.get(host) or self.replaced_models.get(host) == connected:
            return []
        in_use = self.model_at(host, connected)
        return [model_record(host, "" if in_use == connected else in_use, replaces=connected)]

    def apply(self, record: ChatRecord) -> None:
        match record["type"]:
            case "agent":
                self.agent = str(record["id"])
            case "planning":
                self.planning = record["on"] is True
            case "model":
                self.models[record["host"]] = str(record["name"])
                if "replaces" in record:
                    self.replaced_models[record["host"]] = str(record["replaces"])
            case "switch":
                self.switches[record["item"]] = record["on"] is True
            case "consent":
                self.consents[Path(record["path"])] = record["agreed"] is True
            case "found-tool":
                self.found_tools.add(record["name"])


def agent_record(agent_id: str) -> ChatRecord:
    return {"type": "agent", "id": agent_id}


def planning_record(*, on: bool) -> ChatRecord:
    return {"type": "planning", "on": on}


def model_record(host: str, name: str, *, replaces: str) -> ChatRecord:
    return {"type": "model", "host": host, "name": name, "replaces": replaces}


def switch_record(item: ItemId, *, on: bool) -> ChatRecord:
    return {"type": "switch", "item": str(item), "on": on}


def consent_record(path: Path, *, agreed: bool) -> ChatRecord:
    return {"type": "consent", "path": str(path), "agreed": agreed}


def found_tool_record(name: str) -> ChatRecord:
    return {"type": "found-tool", "name": name}
