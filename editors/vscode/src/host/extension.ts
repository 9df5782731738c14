import * as vscode from "vscode";
import { provideBreakdowns, showBreakdown } from "./breakdown";
import { CHAT_VIEW, ChatView } from "./chatView";
import { connectModel, forgetKey } from "./connect";
import { currentFolder } from "./folder";
import { provideInstalling } from "./install";
import { previewFixes } from "./preview";
import { followConversation } from "./running";
import type { SwitchParams } from "../protocol";
import { Server } from "./server";
import { showStatusBar } from "./statusBar";
import { provideSwitchDiffs, switchItem } from "./switching";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const chat = new ChatView(context, server);
  const commands: Record<string, (argument: never) => unknown> = {
    showBreakdown,
    measureMcp: (target?: { folder: string; server: string }) => measureMcp(server, target),
    switch: (target: SwitchParams) => switchItem(server, target),
    openChat: () => chat.reveal(),
    newChat: () => chat.newChat(),
    showChats: () => chat.run("/chats"),
    showContext: () => chat.run("/context"),
    showSessions: () => chat.run("/sessions"),
    showUnused: () => chat.run("/unused"),
    compareAgents: () => chat.run("/compare", currentFolder()),
    connectModel: () =>
      connectModel(context.secrets, (model) => {
        chat.useModel(model);
      }),
    forgetKey: () => forgetKey(context.secrets),
    restart: () => server.restart(),
    showLog: () => {
      server.log.show();
    },
  };
  context.subscriptions.push(
    showStatusBar(server),
    followConversation(server, (command) => chat.run(command, currentFolder())),
    provideBreakdowns(server),
    provideInstalling(server),
    previewFixes(server),
    provideSwitchDiffs(),
    vscode.window.registerWebviewViewProvider(CHAT_VIEW, chat, { webviewOptions: { retainContextWhenHidden: true } }),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`tare.${name}`, run)),
  );
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

async function measureMcp(server: Server, target?: { folder: string; server: string }): Promise<void> {
  if (vscode.workspace.isTrusted) await server.request("tare/mcp/measure", target ?? { folder: currentFolder() });
  else void vscode.window.showWarningMessage("Measuring starts the MCP server, so it needs a trusted workspace.");
}
