/** Opens what the user clicked in the panel, and closes a diff that has had its answer. */

import { existsSync, statSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { currentFolder } from "./folder";

export async function openPath(name: string, line?: number | null): Promise<void> {
  const uri = vscode.Uri.file(path.resolve(currentFolder() ?? "", name));
  if (!existsSync(uri.fsPath)) throw new Error(`${name} does not exist.`);
  if (statSync(uri.fsPath).isDirectory()) return pickFrom(uri);
  const selection = line ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
  await vscode.commands.executeCommand("vscode.open", uri, { selection });
}

/** A link in a reply is a web page or a file; `command:` and other schemes lead nowhere. */
export async function openLink(href: string): Promise<void> {
  if (/^https?:\/\//i.test(href)) {
    await vscode.env.openExternal(vscode.Uri.parse(href));
    return;
  }
  const [name = "", fragment = ""] = href.split("#");
  const file = name.startsWith("file:") ? vscode.Uri.parse(name).fsPath : decodeURIComponent(name);
  if (/^[\\/]{2}/.test(file)) throw new Error("A link to a file on another machine is not opened.");
  if (file) await openPath(file, Number(/^L(\d+)/.exec(fragment)?.[1]));
}

/** `query` is that of the address on its right side. */
export async function closeDiff(query: string): Promise<void> {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  const own = tabs.filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.query === query);
  await vscode.window.tabGroups.close(own, true);
}

/** A dialog works in remote windows too, where there is no file manager to reveal a folder in. */
async function pickFrom(folder: vscode.Uri): Promise<void> {
  for (const uri of (await vscode.window.showOpenDialog({ defaultUri: folder, canSelectMany: true })) ?? []) {
    await vscode.commands.executeCommand("vscode.open", uri, { preview: false });
  }
}
