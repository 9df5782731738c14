"""The part of an agent's declaration that says how to start it against a recorder, and how to read its request."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from lsp_server.agents.agent_context import AgentContext
from lsp_server.sessions.witness import PartKind

ApiName = Literal["anthropic", "responses", "gemini", "chat"]

PROMPT = "Greet the recorder."
DUMMY_KEY = "tare-dummy-key"
UNNAMED_MODEL = "unnamed"
# Blank, not unset: a project's .env fills in only what is unset.
NO_PROXY = {
    spelling(name): value
    for name, value in {"http_proxy": "", "https_proxy": "", "all_proxy": "", "no_proxy": "127.0.0.1,localhost"}.items()
    for spelling in (str.lower, str.upper)
}


GIT_STATUS = "Git's status and latest commits"  # a part of a prompt, which differs from minute to minute


@dataclass(frozen=True, slots=True)
class Trial:
    """One start of an agent."""

    context: AgentContext  # its folder, home, variables and model
    url: str  # of the recorder
    scratch: Path  # an empty folder, which is deleted afterwards
    home_is_throwaway: bool  # so the agent may save its conversation there

    @property
    def provider(self) -> str:
        """A name that no settings file can know, and so none can add an address to."""
        return f"tare{self.url.rpartition(':')[2]}{self.scratch.name[-8:]}".replace("_", "")


@dataclass(frozen=True, slots=True)
class Invocation:
    arguments: tuple[str, ...]
    env: Mapping[str, str]  # set over the user's variables
    stand_ins: Mapping[Path, Path] = field(default_factory=dict)  # for each scratch folder, the real one
    restored: tuple[Path, ...] = ()  # what it writes even so: put back afterwards, or removed if it is new


@dataclass(frozen=True, slots=True)
class Section:
    """Where a request holds one kind of text. The patterns are matched with DOTALL and MULTILINE.

    `region`, or each `entry` in it, has the group `text`, and may have `name`, `server` and `event`.
    `NAMES` in an entry stands for the names that Tare expects, since they may hold spaces.
    """

    kind: PartKind
    region: str
    entry: str = ""
    built_in: str = "(?!)"  # found in the entries that the agent itself brings
    role: str = ""  # only in messages of this role; "tool" is in the tools' definitions
    name: str = ""  # where the text gives none


@dataclass(frozen=True, slots=True)
class Launcher:
    program: str  # its name on PATH
    api: ApiName  # the one that it speaks to the recorder
    invoke: Callable[[Trial], Invocation]
    sections: tuple[Section, ...]  # each is cut out in turn, and the rest is its own prompt
    unset: str  # a pattern for the variables that hold the user's keys or name another endpoint
    needs_model: bool = False  # with another provider, it does not choose one itself
    obstacle: Callable[[AgentContext], str] = lambda _: ""  # a setting that could send the request elsewhere
    # For the list of what it would run:
    hook_files: Callable[[AgentContext], Iterable[Path]] = lambda _: ()  # even those that its declaration passes over
    command_keys: tuple[str, ...] = ()  # other settings that name a program
    code: Callable[[AgentContext], Iterable[Path]] = lambda _: ()  # files that it loads or obeys


# How three of the agents list a skill.
SKILL_ELEMENT = r"\s*<skill>\s*<name>(?P<name>[^<]*)</name>(?P<text>.*?)</skill>"
