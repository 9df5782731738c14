"""What is left of a conversation at a smaller size, with a summary by the user's model if one is set up?"""

import asyncio
import functools
from dataclasses import replace
from typing import Any

from lsp_server.api.compact import CompactParams, CompactResult, compact_messages, result_of, subject_of
from lsp_server.base.errors import TareError
from lsp_server.compaction.summary import compact_with_summary
from lsp_server.project.project import Project
from lsp_server.providers.endpoint import endpoint_from
from lsp_server.tokens.models import find_model


async def compact_with_model(project: Project, params: CompactParams, chat_settings: Any) -> CompactResult:
    try:
        endpoint = endpoint_from(chat_settings) if params.summary and not params.clear_only else None
    except TareError as error:
        plain = await asyncio.to_thread(compact_messages, project, params)
        return replace(plain, notice=f"{plain.notice} The model's summary was not added: {error}")
    if endpoint is None:
        return await asyncio.to_thread(compact_messages, project, params)
    from lsp_server.providers.client import complete  # on use: it loads httpx2

    subject = await asyncio.to_thread(subject_of, project, params)
    writer = await asyncio.to_thread(find_model, endpoint.model, window=endpoint.window)
    ask = functools.partial(complete, endpoint)
    compaction = await compact_with_summary(
        subject.conversation,
        subject.model,
        ask,
        budget=params.budget,
        focus=params.focus,
        window=writer.window,
        material=subject.material(params.focus),
    )
    return result_of(compaction, subject.skipped)
