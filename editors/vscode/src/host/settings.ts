/** The `tare.*` settings as the server takes them, and the chat's key. */

import { workspace, type SecretStorage } from "vscode";

const PROJECT_SETTINGS = [
  "agents",
  "ignore",
  "exclude",
  "thresholds.fileTokens",
  "thresholds.memoryTokens",
  "thresholds.memoryPercent",
];
/** These name a program, a download or an endpoint, which a workspace may never choose. */
const USER_SETTINGS = [
  "tokenizer",
  "chat.api",
  "chat.baseUrl",
  "chat.model",
  "chat.window",
  "chat.autoCompact",
  "chat.autoMemory",
];

export interface ServerSettings {
  [name: string]: unknown;
  chat?: { apiKey?: string };
}

/** Only what was really set: a default sent from here would override the project's tare.toml. */
export async function serverSettings(secrets: SecretStorage): Promise<ServerSettings> {
  const settings: ServerSettings = {};
  for (const name of PROJECT_SETTINGS) {
    place(settings, name, workspace.getConfiguration("tare").inspect(name)?.workspaceValue ?? userSetting(name));
  }
  for (const name of USER_SETTINGS) place(settings, name, userSetting(name));
  if (settings.chat) place(settings, "chat.apiKey", await secrets.get(secretName(chosenEndpoint())));
  return settings;
}

export function userSetting(name: string): unknown {
  return workspace.getConfiguration("tare").inspect(name)?.globalValue;
}

export function userText(name: string): string {
  const value = userSetting(name);
  return typeof value === "string" ? value.trim() : "";
}

export interface Endpoint {
  api: string;
  baseUrl: string;
}

export function chosenEndpoint(): Endpoint {
  return { api: userText("chat.api") || "openai", baseUrl: userText("chat.baseUrl") };
}

/** A key is kept under the endpoint that it was typed for, so a new address never receives an old key. */
export function secretName({ api, baseUrl }: Endpoint): string {
  return `apiKey ${baseUrl.replace(/\/+$/, "") || api}`;
}

function place(settings: Record<string, unknown>, name: string, value: unknown): void {
  if (value === undefined || value === null || value === "") return;
  const [first = name, second] = name.split(".");
  settings[first] = second ? { ...(settings[first] as object | undefined), [second]: value } : value;
}
