/** An edit that the model proposes: shown in the diff editor, and once approved, made in the open buffer. */

import { realpathSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import type { EditNotice, FileChange, TranscriptEntry } from "../protocol";
import { closeDiff } from "./opening";

const SCHEME = "tare-edit";

export class ProposedEdits implements vscode.TextDocumentContentProvider {
  private readonly waiting = new Map<string, TranscriptEntry>();

  constructor(context: vscode.ExtensionContext) {
    context.subscriptions.push(vscode.workspace.registerTextDocumentContentProvider(SCHEME, this));
  }

  provideTextDocumentContent({ authority, query }: vscode.Uri): string {
    return this.waiting.get(query)?.change?.[authority === "before" ? "before" : "after"] ?? "";
  }

  /** The diff is open for as long as its entry waits. */
  async follow(entry: TranscriptEntry): Promise<void> {
    if (entry.change) {
      this.waiting.set(entry.id, entry);
      await this.show(entry.id, { preserveFocus: true });
    } else if (this.waiting.delete(entry.id)) {
      await closeDiff(entry.id);
    }
  }

  async show(entryId: string, options: vscode.TextDocumentShowOptions = {}): Promise<void> {
    const entry = this.waiting.get(entryId);
    if (!entry?.path) return;
    const name = path.basename(entry.path);
    const [before, after] = ["before", "after"].map((authority) =>
      vscode.Uri.from({ scheme: SCHEME, authority, path: `/${name}`, query: entryId }),
    );
    await vscode.commands.executeCommand("vscode.diff", before, after, `${name} (proposed)`, {
      ...options,
      viewColumn: vscode.ViewColumn.Beside, // so that it covers no file that is being typed in
      preview: false,
    });
  }
}

export async function applyInBuffer({ path: file, change }: EditNotice): Promise<string> {
  const documents = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === "file" && isSame(uri, file));
  if (documents.some(({ isDirty }) => isDirty)) return "unsaved";
  // A buffer has one kind of line ending, and lags behind the disk. One that differs and is clean reloads by itself.
  const document = documents.find((each) => each.getText() === change.before);
  if (!document) return "closed";
  const { version } = document;
  const editor = await vscode.window.showTextDocument(document, { preserveFocus: true });
  if (document.version !== version) return "unsaved";
  const { range, text } = changedLines(change);
  const applied = await editor.edit((builder) => {
    builder.replace(range, text);
  });
  if (!applied) return "unsaved";
  // Format on save would change more than was approved.
  if (vscode.window.activeTextEditor === editor) {
    await vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
  }
  return !document.isDirty || (await document.save()) ? "saved" : "failed";
}

/** Only these are replaced, so the cursor and the folds elsewhere stay. */
function changedLines({ before, after }: FileChange): { range: vscode.Range; text: string } {
  const [old, fresh] = [before.split(/(?<=\n)/), after.split(/(?<=\n)/)];
  const most = Math.min(old.length, fresh.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === fresh[start]) start++;
  while (start + end < most && old.at(-1 - end) === fresh.at(-1 - end)) end++;
  const text = fresh.slice(start, fresh.length - end).join("");
  return { range: new vscode.Range(start, 0, old.length - end, 0), text };
}

/** The server names a file with its links followed. */
function isSame({ fsPath }: vscode.Uri, file: string): boolean {
  try {
    return path.relative(realpathSync(fsPath), file) === "";
  } catch {
    return path.relative(fsPath, file) === "";
  }
}
