"""Streaming one reply, with retries."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from typing import Any

import httpx2
import socksio

from lsp_server.base.errors import TareError
from lsp_server.conversation.messages import Message
from lsp_server.providers import anthropic, openai, responses
from lsp_server.providers.adapting import adapted
from lsp_server.providers.endpoint import Endpoint
from lsp_server.providers.exchange import Reply, Request, StreamParser
from lsp_server.providers.failures import Passing, Refused, failure, reported_error, retry_after_seconds
from lsp_server.providers.network import http_client, proxy_url

APIS = {"openai": openai, "responses": responses, "anthropic": anthropic}
BACKOFF_SECONDS = (0.5, 1, 2)
LONGEST_WAIT_SECONDS = 60
MOST_REPLY_BYTES = 16_000_000  # 16,000 tokens, each in an event of some 300 bytes, are a third of this
_TIMEOUT = httpx2.Timeout(600, connect=15)  # a local model may read a long prompt for minutes
_accepted: dict[Endpoint, Endpoint] = {}  # what each endpoint took in the end, so that it refuses only once


async def complete(endpoint: Endpoint, system: str, prompt: str, max_tokens: int) -> str:
    """One question and its answer, with no tools."""
    reply = await stream(endpoint, Request(system, (Message("user", prompt),), (), max_tokens))
    return reply.message.text


async def stream(
    endpoint: Endpoint,
    request: Request,
    *,
    on_text: Callable[[str], None] = lambda _: None,
    on_retry: Callable[[str, float], None] = lambda *_: None,
) -> Reply:
    """Tries again only until text has been shown, so that none is shown twice. Cancel the task to stop."""
    shown = False

    def show(text: str) -> None:
        nonlocal shown
        shown = True
        on_text(text)

    chosen = replace(endpoint, window=None)
    endpoint, backoff = _accepted.get(chosen, chosen), iter(BACKOFF_SECONDS)
    async with await asyncio.to_thread(http_client, endpoint, _TIMEOUT) as http:
        while True:
            try:
                reply = await _attempt(http, endpoint, request, show)
                _accepted[chosen] = endpoint
                return reply
            except Refused as error:
                if shown or not (changed := adapted(endpoint, request, error.cause)):
                    raise
                endpoint, request = changed
            except Passing as error:
                if shown or (seconds := next(backoff, None)) is None:
                    raise
                if (seconds := max(seconds, error.wait_seconds or 0)) > LONGEST_WAIT_SECONDS:
                    raise TareError(f"{error} It asks to wait {seconds:,.0f} seconds.") from None
                on_retry(str(error), seconds)
                await asyncio.sleep(seconds)


async def _attempt(
    http: httpx2.AsyncClient, endpoint: Endpoint, request: Request, show: Callable[[str], None]
) -> Reply:
    api = APIS[endpoint.api]
    reader: StreamParser = api.ReplyParser()
    headers = {"content-type": "application/json", **api.headers(endpoint)}
    body = {name: value for name, value in api.body(endpoint, request).items() if name not in endpoint.refused_fields}
    content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    try:
        async with http.stream("POST", endpoint.url, headers=headers, content=content) as response:
            async for event in _events(endpoint, response):
                if event is None:
                    return reader.reply()
                if reported := reported_error(event):
                    raise failure(endpoint, reported)
                if text := reader.feed(event):
                    show(text)
        if not reader.finished:
            raise Passing(f"{endpoint.host} closed the connection in mid-reply.")
        return reader.reply()
    except (httpx2.ConnectError, httpx2.ProxyError, socksio.SOCKSError) as error:
        raise TareError(_unreachable(endpoint, error)) from None
    except httpx2.InvalidURL:
        raise TareError("chat.baseUrl holds a character that no URL has.") from None
    except httpx2.TimeoutException:
        raise TareError(f"{endpoint.host} did not answer in time.") from None
    except httpx2.HTTPError as error:
        raise Passing(f"The connection to {endpoint.host} broke ({type(error).__name__}).") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise TareError(f"{endpoint.host} does not answer as the {endpoint.api} API does. Check chat.api.") from None


def _unreachable(endpoint: Endpoint, error: Exception) -> str:
    if "certificate" in str(error).lower():
        remedy = "If you trust its issuer, add that to the system's certificates, or name it in SSL_CERT_FILE."
    elif proxy_url(endpoint):
        remedy = "The request went to your proxy: check that, or add the host to NO_PROXY."
    else:
        remedy = "Check the base URL, and that it runs."
    return f"Cannot reach {endpoint.host} ({error}). {remedy}"


async def _events(endpoint: Endpoint, response: httpx2.Response) -> AsyncIterator[Any]:
    """None marks the end of an OpenAI stream. A server that does not stream gives its whole reply as one event."""
    chunks = _bounded(endpoint, response)
    if response.is_success and "text/event-stream" in response.headers.get("content-type", ""):
        headers = {"content-type": "text/event-stream"}
        bounded = httpx2.Response(200, headers=headers, content=chunks, request=response.request)
        async for event in httpx2.EventSource(bounded, max_event_size=None):
            if event.data:
                yield None if event.data.strip() == "[DONE]" else json.loads(event.data)
        return
    content = b"".join([chunk async for chunk in chunks])
    if response.is_success:
        yield json.loads(content)
        return
    try:
        body = json.loads(content)
    except ValueError:
        body = content.decode(errors="replace")
    raise failure(endpoint, body, response.status_code, retry_after_seconds(response.headers))


async def _bounded(endpoint: Endpoint, response: httpx2.Response) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in response.aiter_bytes():
        if (size := size + len(chunk)) > MOST_REPLY_BYTES:
            raise TareError(f"{endpoint.host} sent more than the limit of {MOST_REPLY_BYTES // 10**6} MB in one reply.")
        yield chunk
