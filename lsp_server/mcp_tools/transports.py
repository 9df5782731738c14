"""The SDK's transports, opened for a launch, with what they reveal about a failure."""

import contextlib
import os
import re
import sys
import threading
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx2
from mcp import StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from lsp_server.base.errors import TareError
from lsp_server.base.processes import programs_named
from lsp_server.mcp_tools.launch import Launch

# Beside the SDK's own short list, what package runners need. A key reaches a server only if its entry names it.
_INHERITED = re.compile(
    r"PATH|HOME|LANG|LC_\w+|TMPDIR|XDG_\w+|DISPLAY|DOCKER_HOST|\w+_PROXY|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS"
    r"|COMSPEC|TMP|WINDIR|PROGRAMDATA|PROGRAMFILES.*",
    re.I,
)


@dataclass(slots=True)
class Clues:
    errors: bytes = b""  # the end of a command's standard error
    statuses: list[int] = field(default_factory=list)  # of HTTP responses that were no success


def open_transport(launch: Launch, env: Mapping[str, str], clues: Clues) -> contextlib.AbstractAsyncContextManager[Any]:
    return _command(launch, env, clues) if launch.transport == "stdio" else _web(launch, clues)


@contextlib.asynccontextmanager
async def _command(launch: Launch, env: Mapping[str, str], clues: Clues) -> AsyncIterator[Any]:
    folder = launch.folder / os.path.expanduser(launch.cwd)
    if not folder.is_dir():
        raise TareError(f"has no working folder: {folder} does not exist")
    inherited = {name: value for name, value in env.items() if _INHERITED.fullmatch(name)}
    variables = {**inherited, **launch.variables, **launch.env}
    program = os.path.expanduser(launch.command[0])
    if sys.platform == "win32":
        # Names have no letter case there. Windows finds no `npx.cmd` as `npx`, and would prefer a project's `node`.
        variables = {name.upper(): value for name, value in variables.items()}
        variables["NoDefaultCurrentDirectoryInExePath"] = "1"
        name = str(folder / program) if os.path.dirname(program) else program
        program = next(programs_named(name, variables), program)
    words = ["-I", "-S", str(Path(__file__).with_name("supervisor.py")), program, *launch.command[1:]]
    parameters = StdioServerParameters(command=sys.executable, args=words, env=variables, cwd=folder)

    def keep_errors() -> None:
        with open(reading, "rb", buffering=0) as pipe:
            while data := pipe.read(65536):
                clues.errors = (clues.errors + data)[-65536:]

    reading, writing = os.pipe()
    reader = threading.Thread(target=keep_errors, daemon=True)
    reader.start()
    try:
        with open(writing, "w", encoding="utf-8") as errors:
            async with stdio_client(parameters, errors) as streams:
                yield streams
    finally:
        reader.join(0.1)


@contextlib.asynccontextmanager
async def _web(launch: Launch, clues: Clues) -> AsyncIterator[Any]:
    async def note(response: httpx2.Response) -> None:
        if response.is_error:
            clues.statuses[:] = [*clues.statuses[-9:], response.status_code]

    def client(*_: Any, **__: Any) -> httpx2.AsyncClient:
        # The caller's time limit covers the whole exchange.
        return httpx2.AsyncClient(headers=dict(launch.headers), timeout=None, event_hooks={"response": [note]})

    if launch.transport == "sse":
        async with sse_client(launch.url, httpx_client_factory=client) as streams:
            yield streams
    else:
        async with client() as http, streamable_http_client(launch.url, http_client=http) as streams:
            yield streams
