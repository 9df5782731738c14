"""`tare/switch`, and the command `tare.switch`, which shows the change before it makes it."""

from typing import TYPE_CHECKING, Any

from lsprotocol import types

from lsp_server.base.errors import TareError
from lsp_server.base.wire import from_json
from lsp_server.lsp.lenses import SWITCH
from lsp_server.lsp.messages import LONGEST_QUESTION, agrees, plain_message, show_message
from lsp_server.lsp.state import TareServer

if TYPE_CHECKING:
    from lsp_server.api.switch import SwitchReport


def register(server: TareServer) -> None:
    @server.request("tare/switch")
    async def switch_item(data: dict[str, Any]) -> "SwitchReport":
        from lsp_server.api.switch import SwitchParams, switch  # on use: it slows the first lens

        report = await server.on_project(switch, from_json(SwitchParams, data))
        if report.written:
            server.reread()
            server.refresh()
        return report

    @server.command(SWITCH)
    async def switch_command(*arguments: Any) -> None:
        data = arguments[0] if arguments and isinstance(arguments[0], dict) else {}
        try:
            shown = await switch_item({**data, "write": False})
            if shown.obstacle or not shown.files:
                show_message(server, shown.obstacle or f"{shown.title}.", failed=bool(shown.obstacle))
            elif await _agrees_to(server, shown):
                await switch_item({**data, "write": True, "reach": shown.reach, "preview": shown.preview})
        except TareError as error:
            show_message(server, str(error), failed=True)


async def _agrees_to(server: TareServer, report: "SwitchReport") -> bool:
    changed = (line.rstrip() for file in report.files for line in file.diff if line[0] in "+-")
    question = "\n".join(map(plain_message, (f"{report.title}.", *report.notes, *changed)))
    if len(question) > LONGEST_QUESTION:
        command = f"tare {'on' if report.on else 'off'} {report.name} --agent {report.agent}"
        raise TareError(f"The change is too long to show here. Run `{command}` in a terminal.")
    return await agrees(server, question, "Switch on" if report.on else "Switch off", level=types.MessageType.Info)
