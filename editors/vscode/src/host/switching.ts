/** Switch off and Switch on: the change opens as a diff, and is written after one confirmation. */

import * as vscode from "vscode";
import type { SwitchParams, SwitchReport } from "../protocol";
import { closeDiff } from "./opening";
import type { Server } from "./server";

const SCHEME = "tare-switch";

export function provideSwitchDiffs(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) => query,
  });
}

export async function switchItem(server: Server, target: SwitchParams): Promise<void> {
  const shown = await server.request("tare/switch", { ...target, write: false });
  if (shown.obstacle) return void vscode.window.showWarningMessage(shown.obstacle);
  if (!shown.files.length) return void vscode.window.showInformationMessage(`${shown.title}.`);
  const verb = shown.on ? "Switch on" : "Switch off";
  const after = side(shown, "+");
  await vscode.commands.executeCommand("vscode.diff", side(shown, "-"), after, `${verb} ${shown.name}`);
  // A message shows `[text](address)` as a link, and names come from the project.
  const question = [`${shown.title}.`, ...shown.notes].join(" ").replaceAll("](", "] (");
  const choice = await vscode.window.showInformationMessage(question, verb, "Cancel");
  await closeDiff(after.query);
  if (choice === verb) {
    await server.request("tare/switch", { ...target, write: true, reach: shown.reach, preview: shown.preview });
  }
}

/** The changed places of each file, before or after. The server sends no more of a file, and masks its secrets. */
function side(report: SwitchReport, mark: "-" | "+"): vscode.Uri {
  const files = report.files.map(({ path, diff }) => {
    const lines = diff.slice(2).filter((line) => line.startsWith(" ") || line.startsWith(mark));
    return [`// ${path}`, ...lines.map((line) => line.slice(1).trimEnd())].join("\n");
  });
  return vscode.Uri.from({ scheme: SCHEME, path: mark === "-" ? "/before" : "/after", query: files.join("\n\n") });
}
