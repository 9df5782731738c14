import { window, workspace } from "vscode";

/** The workspace folder of the file in front, or else the first. */
export function currentFolder(): string | undefined {
  const uri = window.activeTextEditor?.document.uri;
  return ((uri && workspace.getWorkspaceFolder(uri)) ?? workspace.workspaceFolders?.[0])?.uri.fsPath;
}
