/** The fixed cost of the first active agent, with every active agent in the tooltip. */

import * as vscode from "vscode";
import { shortNumber } from "../format";
import type { AgentOverview } from "../protocol";
import { currentFolder } from "./folder";
import { messageOf, type Server } from "./server";

const SETTLE_MS = 300;

export function showStatusBar(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("tare.total", vscode.StatusBarAlignment.Right, 100);
  item.name = "Tare";
  let timer: NodeJS.Timeout | undefined;
  let folder: string | undefined;

  function draw(text: string, tooltip: string | vscode.MarkdownString, command: string, label: string): void {
    Object.assign(item, { text, tooltip, command, accessibilityInformation: { label } });
    item.show();
  }

  function drawFault(cause: string): void {
    draw("$(warning) Tare", cause, "tare.showLog", `Tare: ${cause}`);
  }

  async function update(): Promise<void> {
    folder = currentFolder();
    if (server.status.kind === "stopped") {
      drawFault(server.status.cause);
    } else if (server.status.kind === "starting") {
      draw("$(loading~spin) Tare", "Tare is starting", "tare.showLog", "Tare is starting");
    } else {
      const agents = folder ? (await server.request("tare/overview", { folder })).agents : [];
      const [first] = agents;
      if (!first) {
        item.hide();
        return;
      }
      const label = `Tare: ${first.name} loads ${first.total} tokens on every request`;
      draw(`$(dashboard) ${first.name} ${shortNumber(first.total)}`, table(agents), "tare.compareAgents", label);
    }
  }

  function updateSoon(): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      update().catch((error: unknown) => {
        if (server.status.kind === "running") drawFault(messageOf(error));
      });
    }, SETTLE_MS);
  }

  return vscode.Disposable.from(
    item,
    server.onStatus(updateSoon),
    server.onNotification(({ method }) => {
      if (method === "tare/changed") updateSoon();
    }),
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      if (editor && currentFolder() !== folder) updateSoon();
    }),
  );
}

function table(agents: AgentOverview[]): vscode.MarkdownString {
  const text = new vscode.MarkdownString("**Tokens on every request, before you type a word**\n\n");
  const row = (cells: string[]) => text.appendMarkdown(`| ${cells.join(" | &emsp;")} |\n`); // a hover's cells have no padding
  row(["Agent", "Total", "Memory", "Skills", "Custom agents", "Problems"]).appendMarkdown(
    "|:--|--:|--:|--:|--:|--:|\n",
  );
  for (const { name, total, memoryFiles, skills, customAgents, problems } of agents) {
    row([name, ...[total, memoryFiles, skills, customAgents, problems].map(shortNumber)]);
  }
  return text;
}
