"""The window that a local server runs a model with, which is often a small part of what the model could take."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import httpx2
import socksio

from lsp_server.providers.client import APIS
from lsp_server.providers.endpoint import Endpoint
from lsp_server.providers.network import http_client
from lsp_server.tokens.models import find_model

_SECONDS = 2


async def served_window(endpoint: Endpoint) -> int | None:
    """None if the server does not say. Ollama and LM Studio say it only while the model is loaded."""
    url = urlsplit(endpoint.url)
    root = url.path.rpartition("/v1/")[0]

    async def ask(path: str, read: Callable[[Any, str], Any]) -> int | None:
        # Each kind of server knows one of the paths, and may answer anything at the others.
        unanswered = (httpx2.HTTPError, httpx2.InvalidURL, socksio.SOCKSError, TimeoutError)
        with contextlib.suppress(*unanswered, ValueError, LookupError, TypeError, AttributeError):
            asking = http.get(url._replace(path=root + path).geturl(), headers=APIS[endpoint.api].headers(endpoint))
            window = read((await asyncio.wait_for(asking, _SECONDS)).json(), endpoint.model)
            return window if isinstance(window, int) and window > 0 else None
        return None

    readers = dict(_READERS)
    if not find_model(endpoint.model).window_assumed:
        del readers["/props"]  # it names no model, and a gateway may pass a well-known one on to its vendor
    async with await asyncio.to_thread(http_client, endpoint, httpx2.Timeout(None)) as http:
        windows = await asyncio.gather(*(ask(path, read) for path, read in readers.items()))
    return min(filter(None, windows), default=None)


def _ollama(answer: Any, model: str) -> Any:
    windows = {each["name"].lower().removesuffix(":latest"): each.get("context_length") for each in answer["models"]}
    return windows[model.lower().removesuffix(":latest")]


def _llama_cpp(answer: Any, _: str) -> Any:
    return answer["default_generation_settings"]["n_ctx"]


def _listed(answer: Any, model: str) -> Any:
    """As LM Studio, vLLM and llama.cpp with several models list it."""
    listed = {each["id"]: each for each in answer["data"]}[model]
    return listed.get("loaded_context_length") or listed.get("max_model_len") or listed["meta"]["n_ctx"]


_READERS = {"/api/ps": _ollama, "/props": _llama_cpp, "/api/v0/models": _listed, "/v1/models": _listed}
