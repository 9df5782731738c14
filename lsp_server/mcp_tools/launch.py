"""How to reach a server, read from a settings entry in any agent's spelling."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from lsp_server.agents.agent import McpServer
from lsp_server.base.errors import TareError

# ${NAME}, ${NAME:-default}, ${env:NAME}, ${input:id}, {env:NAME} and $NAME, but not the end of `pa$SWORD`.
VARIABLE = re.compile(
    r"\$\{(?:env:)?(?P<braced>(?:input:)?[\w./-]+)(?::-(?P<default>[^{}]*))?\}"
    r"|\{env:(?P<opencode>\w+)\}|(?<![\w$])\$(?P<bare>[A-Z_][A-Z\d_]*)\b"
)
LONGEST_VALUE = 20_000  # characters


@dataclass(frozen=True, slots=True, repr=False)  # no repr: any field may hold a secret
class Launch:
    transport: Literal["stdio", "http", "sse"]
    folder: Path  # where a command starts, and what `${workspaceFolder}` stands for
    shared: bool  # the user's own server, taken to offer the same tools in every folder
    command: tuple[str, ...] = ()
    cwd: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    url: str = ""
    headers: Mapping[str, str] = field(default_factory=dict)
    variables: Mapping[str, str] = field(default_factory=dict)  # that the agent sets, such as a plugin's folder
    filled_in: tuple[str, ...] = ()  # the values that `expand` took from the environment

    @property
    def key(self) -> str:
        """Equal for entries that reach the same server, whatever agent they are for and whatever they are called."""
        folder = "" if self.shared or self.url else str(self.folder)
        facts = [folder, self.command, self.cwd, self.env, self.url, self.headers, *sorted(self.variables.items())]
        return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:32]


def read_launch(server: McpServer, folder: Path) -> Launch:
    """As written, so variables are not expanded. `folder` is where the agent starts."""
    nested = server.entry.get("transport")
    entry = {**server.entry, **nested} if isinstance(nested, Mapping) else server.entry
    if server.scope == "project":
        folder = next((parent for parent in server.path.parents if folder.is_relative_to(parent)), folder)
    shared = server.scope in ("user", "managed")
    if command := _words(entry, "command"):
        env = {name: f"${{{name}:-}}" for name in _words(entry, "env_vars")} | _table(entry, "env", "environment")
        cwd = "".join(_words(entry, "cwd"))
        if server.cwd and not VARIABLE.match(cwd):
            cwd = str(server.cwd / cwd)
        return Launch("stdio", folder, shared, (*command, *_words(entry, "args")), cwd, env, variables=server.variables)
    if url := "".join(_words(entry, "httpUrl") or _words(entry, "url") or _words(entry, "serverUrl")):
        headers = _table(entry, "headers", "http_headers")
        headers |= {header: f"${{{name}}}" for header, name in _table(entry, "env_http_headers").items()}
        for name in _words(entry, "bearer_token_env_var"):
            headers["Authorization"] = f"Bearer ${{{name}}}"
        is_sse = "sse" in (entry.get("type"), nested, entry.get("transportType"))
        return Launch("sse" if is_sse else "http", folder, shared, url=url, headers=headers, variables=server.variables)
    raise TareError("its entry has neither a command nor a URL")


def expand(launch: Launch, env: Mapping[str, str]) -> Launch:
    """With every variable replaced by its value."""
    known = {
        **dict.fromkeys(("workspaceFolder", "workspaceRoot", "CLAUDE_PROJECT_DIR"), str(launch.folder)),
        **dict.fromkeys(("pathSeparator", "/"), os.sep),
        "workspaceFolderBasename": launch.folder.name,
        "userHome": str(Path.home()),
        **launch.variables,
    }

    taken: list[str] = []

    def value_of(match: re.Match[str]) -> str:
        name = match["braced"] or match["opencode"] or match["bare"]
        value = known.get(name) or env.get(name) or match["default"]
        if value is None and name.startswith("input:"):
            raise TareError(f"its entry needs {match[0]}, which only its own editor can ask for")
        if value is None and not match["bare"] and name not in env:
            raise TareError(f"its entry needs the variable {name}, which is not set")
        if value and name not in known and name not in ("HOME", "USERPROFILE", "PWD", "PATH"):
            taken.append(value)
        return value if value is not None else env.get(name, match[0])

    def filled(text: str) -> str:
        return VARIABLE.sub(value_of, text)

    def filled_word(text: str) -> str:
        # A bare $NAME in an argument is for a shell that the entry starts: a pasted value would change its script.
        return VARIABLE.sub(lambda match: match[0] if match["bare"] else value_of(match), text)

    return replace(
        launch,
        command=tuple(map(filled_word, launch.command)),
        cwd=filled(launch.cwd),
        env={name: filled(value) for name, value in launch.env.items()},
        url=filled(launch.url),
        headers={name: filled(value) for name, value in launch.headers.items()},
        filled_in=tuple(taken),
    )


def offers(server: McpServer, tool: str) -> bool:
    """Whether the entry's own lists let a tool through."""

    def names(*keys: str) -> list[str] | None:
        return next((server.entry[key] for key in keys if isinstance(server.entry.get(key), list)), None)

    included = names("includeTools", "enabled_tools", "tools")
    excluded = names("excludeTools", "disabled_tools", "disabledTools") or []
    return tool not in excluded and (included is None or tool in included or "*" in included)


def _words(entry: Mapping[str, Any], key: str) -> list[str]:
    value = entry.get(key) or []
    return [_text(word, key) for word in (value if isinstance(value, list) else [value])]


def _table(entry: Mapping[str, Any], *keys: str) -> dict[str, str]:
    for key in keys:
        if table := entry.get(key):
            if not isinstance(table, Mapping):
                raise TareError(f"`{key}` in its entry is not a table of names and values")
            return {str(name): _text(value, key) for name, value in table.items() if value is not None}
    return {}


def _text(value: object, key: str) -> str:
    if not isinstance(value, str | int | float):
        raise TareError(f"`{key}` in its entry holds something that is not text")
    if isinstance(value, str) and len(value) > LONGEST_VALUE:
        raise TareError(f"`{key}` in its entry is over the limit of {LONGEST_VALUE:,} characters")
    return value if isinstance(value, str) else json.dumps(value)
