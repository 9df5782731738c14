/** Asks for an endpoint, a model and a key, and stores nothing until it has all three. Then it may ask for the window. */

import { ConfigurationTarget, window, workspace, type SecretStorage } from "vscode";
import { chosenEndpoint, secretName, userSetting, userText } from "./settings";

const PROVIDERS = [
  { label: "Ollama", api: "openai", baseUrl: "http://localhost:11434/v1" },
  { label: "llama.cpp", api: "openai", baseUrl: "http://localhost:8080/v1" },
  { label: "Anthropic", api: "anthropic", baseUrl: "https://api.anthropic.com", hosted: true },
  { label: "OpenAI", api: "responses", baseUrl: "https://api.openai.com/v1", hosted: true },
  { label: "OpenRouter", api: "openai", baseUrl: "https://openrouter.ai/api/v1", hosted: true },
  { label: "Another OpenAI-compatible endpoint", api: "openai", baseUrl: "" },
  { label: "Another Anthropic-compatible endpoint", api: "anthropic", baseUrl: "" },
];
const STEP = { title: "Connect a Model", ignoreFocusOut: true };

/** `onSameModel`: the settings name that model already, so the server sees no change that would overrule a chat's choice. */
export async function connectModel(secrets: SecretStorage, onSameModel: (model: string) => void): Promise<void> {
  const choices = PROVIDERS.map((provider) => ({ ...provider, description: provider.baseUrl }));
  const provider = await window.showQuickPick(choices, { ...STEP, placeHolder: "Where does the model run?" });
  if (!provider) return;
  const before = chosenEndpoint();
  const baseUrl = await ask("The endpoint's address", provider.baseUrl || before.baseUrl, checkAddress);
  if (!baseUrl) return;
  const lastModel = baseUrl === before.baseUrl ? userText("chat.model") : "";
  const model = await ask("The model's name, as the endpoint spells it", lastModel, (text) =>
    text.trim() ? undefined : "Type a name.",
  );
  if (!model) return;
  const name = secretName({ api: provider.api, baseUrl });
  const key = await window.showInputBox({
    ...STEP,
    password: true,
    prompt: `The key for ${new URL(baseUrl).host}, kept in VS Code's secret storage`,
    placeHolder: (await secrets.get(name)) ? "Leave empty to keep the stored key" : "Leave empty if it needs none",
  });
  if (key === undefined) return;
  if (key.trim()) await secrets.store(name, key.trim());
  const chat = workspace.getConfiguration("tare.chat");
  const tokens = model === lastModel ? userSetting("chat.window") : undefined; // another model has another window
  for (const [setting, value] of Object.entries({ baseUrl, api: provider.api, model, window: tokens })) {
    await chat.update(setting, value, ConfigurationTarget.Global);
  }
  if (model === lastModel) onSameModel(model);
  if (provider.hosted) return;
  const typed = await ask(
    "The context window in tokens. Leave it empty if the server reports it, as Ollama and llama.cpp do",
    typeof tokens === "number" ? String(tokens) : "",
    (text) => (/^([1-9]\d*)?$/.test(text.trim()) ? undefined : "Type a whole number, such as 32768."),
  );
  if (typed !== undefined) await chat.update("window", typed ? Number(typed) : undefined, ConfigurationTarget.Global);
}

export async function forgetKey(secrets: SecretStorage): Promise<void> {
  const name = secretName(chosenEndpoint());
  const stored = await secrets.get(name);
  await secrets.delete(name);
  void window.showInformationMessage(
    stored ? "The key for this endpoint is removed." : "No key is stored for this endpoint.",
  );
}

async function ask(prompt: string, value: string, validateInput: (text: string) => string | undefined) {
  return (await window.showInputBox({ ...STEP, prompt, value, validateInput }))?.trim();
}

function checkAddress(text: string): string | undefined {
  if (!/^https?:\/\//.test(text.trim()) || !URL.canParse(text))
    return "Type an address that starts with http:// or https://.";
  const { username, password } = new URL(text);
  return username || password ? "Leave the key out of the address, which is saved as plain text." : undefined;
}
