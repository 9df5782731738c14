/** Carries messages between the server, which owns the chat, and the page that draws it. */

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { ErrorCodes, ResponseError } from "vscode-languageclient/node";
import type { FromPanel } from "../messages";
import type { Button, EditNotice } from "../protocol";
import { applyInBuffer, ProposedEdits } from "./chatEdits";
import { currentFolder } from "./folder";
import { openLink, openPath } from "./opening";
import { outbox } from "./outbox";
import { messageOf, type Server } from "./server";

export const CHAT_VIEW = "tare.chat";
const LAST_CHAT = "sessionId";
const LAST_FOLDER = "chatFolder";

export class ChatView implements vscode.WebviewViewProvider {
  private view?: vscode.WebviewView;
  private sessionId?: string;
  private folder?: string;
  private model?: string | null;
  private opening?: Promise<string>;
  private readonly edits: ProposedEdits;
  private readonly post = outbox((message) => void this.view?.webview.postMessage(message));

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {
    this.sessionId = context.workspaceState.get(LAST_CHAT);
    this.folder = context.workspaceState.get(LAST_FOLDER);
    this.edits = new ProposedEdits(context);
    server.onStatus(() => {
      this.opening = undefined;
      if (this.view) this.receive({ type: "ready" });
    });
    server.onNotification(({ method, params }) => {
      if (method === "tare/changed") return;
      if (method === "tare/chat/edit") return void this.edit(params);
      const { sessionId } = method === "tare/chat/transcript" ? params.state : params;
      const isOpen = sessionId === this.sessionId;
      if (method === "tare/chat/entry" && (isOpen || !params.entry.change)) void this.edits.follow(params.entry);
      if (!isOpen) return;
      if (method === "tare/chat/state") this.model = params.model;
      if (method === "tare/chat/transcript") this.post({ type: "transcript", transcript: params });
      else if (method === "tare/chat/state") this.post({ type: "state", state: params });
      else if (method === "tare/chat/entry") this.post({ type: "entry", entry: params.entry });
      else this.post({ type: "delta", entryId: params.entryId, text: params.text });
    });
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const assets = vscode.Uri.joinPath(this.context.extensionUri, "dist", "panel");
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
    view.webview.html = page(view.webview.asWebviewUri(assets).toString(), view.webview.cspSource);
    view.webview.onDidReceiveMessage((message: FromPanel) => {
      this.receive(message);
    });
    view.onDidDispose(() => {
      if (this.view === view) this.view = undefined;
    });
    this.view = view;
  }

  async reveal(): Promise<void> {
    await vscode.commands.executeCommand(`${CHAT_VIEW}.focus`);
    this.post({ type: "focus" });
  }

  async newChat(): Promise<void> {
    this.opening = Promise.resolve(await this.open());
    await this.reveal();
  }

  /** With `folder`, in a chat of that folder. */
  async run(command: string, folder?: string): Promise<void> {
    if (folder) await this.session();
    if (folder && folder !== this.folder) this.opening = Promise.resolve(await this.open(undefined, folder));
    await this.reveal();
    this.receive({ type: "send", text: command });
  }

  /** In place of one that `/config model` chose for the open chat. */
  useModel(model: string): void {
    if (this.model && this.model !== model) this.receive({ type: "send", text: `/config model ${model}` });
  }

  private receive(message: FromPanel): void {
    this.handle(message).catch((error: unknown) => {
      const cause = isDisconnection(error) ? "The server stopped before it had answered." : messageOf(error);
      this.post({ type: "failed", cause, text: message.type === "send" ? message.text : undefined });
    });
  }

  private async handle(message: FromPanel): Promise<unknown> {
    const { server } = this;
    switch (message.type) {
      case "ready":
        this.post({ type: "server", status: server.status });
        if (server.status.kind !== "running") return;
        return this.opening ? this.open(await this.session()) : this.session();
      case "send":
        return server.request("tare/chat/send", { sessionId: await this.session(), text: message.text });
      case "stop":
        return server.request("tare/chat/stop", { sessionId: await this.session() });
      case "complete": {
        const { text } = message;
        const { items } = await server.request("tare/chat/complete", { sessionId: await this.session(), text });
        this.post({ type: "completions", text, items });
        return;
      }
      case "action":
        return this.act(message.action, message.entryId);
      case "open":
        return openPath(message.path, message.line);
      case "diff":
        return this.edits.show(message.entryId);
      case "copy":
        return vscode.env.clipboard.writeText(message.text);
      case "link":
        return openLink(message.href);
      case "command":
        return vscode.commands.executeCommand(
          message.name === "manageTrust" ? "workbench.trust.manage" : `tare.${message.name}`,
        );
    }
  }

  private async act({ kind, value, label, confirm, folder }: Button, entryId: string): Promise<unknown> {
    const sessionId = await this.session(); // the card's chat, whichever is open once the question is answered
    if (confirm) {
      const agreed = await vscode.window.showWarningMessage(confirm, { modal: true }, label);
      await this.reveal();
      if (!agreed) return;
    }
    switch (kind) {
      case "send":
        return this.server.request("tare/chat/send", { sessionId, text: value });
      case "answer":
        return this.server.request("tare/chat/answer", { sessionId, entryId, choice: value });
      case "resume":
        await this.open(value);
        return (this.opening = Promise.resolve(value));
      case "open":
        return openPath(value);
      case "copy":
        return this.handle({ type: "copy", text: value });
      case "connect":
        return this.handle({ type: "command", name: "connectModel" });
      case "terminal": {
        const terminal = vscode.window.createTerminal({ cwd: folder ?? undefined });
        terminal.show();
        terminal.sendText(value, false); // the user presses Enter
        return;
      }
      case "fill":
        return; // the page does that
    }
  }

  private async edit(notice: EditNotice): Promise<void> {
    const choice = await applyInBuffer(notice).catch((error: unknown) => {
      this.server.log.error(messageOf(error));
      return "failed";
    });
    await this.server.request("tare/chat/answer", { sessionId: notice.sessionId, entryId: notice.entryId, choice });
  }

  /** The open chat: after a reload or a crash, the last one again. */
  private session(): Promise<string> {
    this.opening ??= this.open(this.sessionId)
      .catch((error: unknown) => {
        // A chat in which nothing was sent is not stored, and another window may have deleted one.
        if (!this.sessionId || isDisconnection(error)) throw error;
        this.server.log.info(`Starting a new chat: ${messageOf(error)}`);
        return this.open();
      })
      .catch((error: unknown) => {
        this.opening = undefined;
        throw error;
      });
    return this.opening;
  }

  private async open(sessionId?: string, folder = currentFolder()): Promise<string> {
    if (!folder) throw new Error("Open a folder to see what agents load in it.");
    const transcript = await this.server.request("tare/chat/open", { sessionId, folder });
    this.sessionId = transcript.state.sessionId;
    this.model = transcript.state.model;
    void this.context.workspaceState.update(LAST_CHAT, this.sessionId);
    if (!sessionId) this.folder = folder; // one that is resumed was listed by a chat of the same project
    void this.context.workspaceState.update(LAST_FOLDER, this.folder);
    for (const entry of transcript.entries) void this.edits.follow(entry);
    this.post({ type: "transcript", transcript });
    return this.sessionId;
  }
}

function isDisconnection(error: unknown): boolean {
  const codes: number[] = [
    ErrorCodes.PendingResponseRejected,
    ErrorCodes.ConnectionInactive,
    ErrorCodes.MessageWriteError,
  ];
  return error instanceof ResponseError && codes.includes(error.code);
}

/** The page may load its own script, style and icon font, and nothing else: no image, frame or connection. */
function page(assets: string, source: string): string {
  const nonce = randomUUID();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; script-src 'nonce-${nonce}'; style-src ${source}; font-src ${source}`;
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Tare chat</title>
    <link rel="stylesheet" href="${assets}/main.css">
  </head>
  <body><script nonce="${nonce}" src="${assets}/main.js"></script></body>
</html>`;
}
