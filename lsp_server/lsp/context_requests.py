"""The requests about a project's costs. Each loads on use, so the first lens comes sooner."""

import asyncio
from typing import Any

from lsp_server.base.wire import Wire, from_json
from lsp_server.lsp.chat_requests import chats_of
from lsp_server.lsp.state import TareServer


def register(server: TareServer) -> None:
    @server.request("tare/overview")
    async def totals(data: dict[str, Any]) -> Wire:
        from lsp_server.api.overview import OverviewParams, overview

        params = from_json(OverviewParams, data)
        # Asked for after every edit, so it reads the kept snapshot.
        return await server.on_view(lambda view: overview(view.project(server.folder(params.folder)), params))

    @server.request("tare/context")
    async def context(data: dict[str, Any]) -> Wire:
        from lsp_server.api.context import ContextParams, usage_report

        params = from_json(ContextParams, data)
        if params.session_id is not None and params.messages is None and chats_of(server).has(params.session_id):
            return await chats_of(server).report(params.session_id)
        return await server.on_project(usage_report, params)

    @server.request("tare/compare")
    async def comparison(data: dict[str, Any]) -> Wire:
        from lsp_server.api.compare import CompareParams, compare

        return await server.on_project(compare, from_json(CompareParams, data))

    @server.request("tare/sessions")
    async def sessions(data: dict[str, Any]) -> Wire:
        from lsp_server.api.sessions import SessionsParams, list_sessions

        return await server.on_project(list_sessions, from_json(SessionsParams, data))

    @server.request("tare/running")
    async def running(data: dict[str, Any]) -> Wire:
        from lsp_server.api.running import RunningParams, running_conversation

        return await server.on_project(running_conversation, from_json(RunningParams, data))

    @server.request("tare/bill")
    async def paid(data: dict[str, Any]) -> Wire:
        from lsp_server.api.bill import BillParams, bill

        return await server.on_project(bill, from_json(BillParams, data))

    @server.request("tare/install")
    async def installing(data: dict[str, Any]) -> Wire:
        from lsp_server.api.install import InstallParams, install

        return await asyncio.to_thread(install, server.project(), from_json(InstallParams, data))

    @server.request("tare/unused")
    async def unused(data: dict[str, Any]) -> Wire:
        from lsp_server.api.unused import UnusedParams, unused_report

        return await server.on_project(unused_report, from_json(UnusedParams, data))
