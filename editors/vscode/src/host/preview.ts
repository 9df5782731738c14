import { CodeAction, CodeActionKind, Position } from "vscode";
import type { Middleware } from "vscode-languageclient/node";

/**
 * Opens a refactoring in the Refactor Preview. VS Code does that unasked for an edit that needs confirmation, but leaves
 * such edits unticked, so that Apply would skip them. One empty edit asks instead, and the real ones stay ticked.
 */
export const previewRefactorings: Middleware["provideCodeActions"] = async (document, range, context, token, next) => {
  const actions = await next(document, range, context, token);
  for (const action of actions ?? []) {
    if (action instanceof CodeAction && action.kind && CodeActionKind.Refactor.contains(action.kind)) {
      action.edit?.insert(document.uri, new Position(0, 0), "", { label: "No change here", needsConfirmation: true });
    }
  }
  return actions;
};
