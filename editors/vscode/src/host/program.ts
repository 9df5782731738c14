/** Finds the server: the configured program, then `tare` on PATH, then the bundled wheel in a private environment. */

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { accessSync } from "node:fs";
import * as fs from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import { ProgressLocation, window, workspace, type ExtensionContext, type LogOutputChannel } from "vscode";
import { userText } from "./settings";

export interface Program {
  command: string;
  args: string[];
}

const WINDOWS = process.platform === "win32";
const PYTHONS = ["python3", "python", "py", "python3.15", "python3.14", "python3.13", "python3.12", "python3.11"];
const UNUSED_FOR_MS = 30 * 24 * 3600 * 1000;

export async function findServer(context: ExtensionContext, log: LogOutputChannel): Promise<Program> {
  await fs.mkdir(context.globalStorageUri.fsPath, { recursive: true });
  const configured = configuredProgram("path");
  if (configured) return { command: configured, args: [] };
  for (const command of onPath("tare")) {
    if (/^tare \d/.test(await output({ command, args: ["--version"] }))) return { command, args: [] };
    log.info(`Passed over ${command}: it does not answer --version as Tare does.`);
  }
  return privateServer(context, log);
}

function configuredProgram(setting: string): string | undefined {
  const name = userText(setting).replace(/^~(?=[\\/])/, homedir());
  if (!name) return undefined;
  const found = path.isAbsolute(name) ? [name].find(exists) : onPath(name)[0];
  if (!found)
    throw new Error(
      `The setting tare.${setting} names ${name}, which is neither a full path to a program nor on PATH.`,
    );
  return found;
}

/** Folders of the workspace are passed over even when PATH lists them: opening a project runs nothing from it. */
function onPath(name: string): string[] {
  const projects = (workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  // A window opened on the home folder or above it is no project, and holds the user's own programs.
  const shut = projects.filter((project) => !isInside(homedir(), project));
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && !shut.some((project) => isInside(folder, project)))
    .map((folder) => path.join(folder, WINDOWS ? name.replace(/(\.exe)?$/i, ".exe") : name))
    .filter(exists);
}

/** `existsSync` follows links, and so misses the aliases by which Python from the Microsoft Store is on PATH. */
function exists(program: string): boolean {
  try {
    accessSync(program);
    return true;
  } catch {
    return false;
  }
}

function isInside(inner: string, outer: string): boolean {
  const relative = path.relative(outer, inner);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}

async function privateServer(context: ExtensionContext, log: LogOutputChannel): Promise<Program> {
  const bundled = context.asAbsolutePath("dist/wheel");
  const [name] = await fs.readdir(bundled).catch(() => []);
  if (!name) throw new Error("This build of the extension holds no server. Set tare.path to the tare program.");
  const wheel = path.join(bundled, name);
  const digest = createHash("sha256")
    .update(await fs.readFile(wheel))
    .digest("hex");
  const folder = path.join(context.globalStorageUri.fsPath, `server-${digest.slice(0, 12)}`);
  // -I keeps the current folder and PYTHONPATH out of the imports.
  const server = { command: pythonOf(folder), args: ["-I", "-m", "lsp_server"] };
  const works = () => output({ ...server, args: [...server.args, "--version"] });
  if (!(await works())) {
    // Built aside and renamed, so that neither an interruption nor a second window leaves half an environment.
    const draft = await fs.mkdtemp(`${folder}-`);
    try {
      await install(wheel, draft, log);
      if (!(await works())) {
        await remove(folder);
        await fs.rename(draft, folder);
      }
    } finally {
      await remove(draft);
    }
  }
  await fs.utimes(folder, new Date(), new Date());
  // An agent that Tare is installed in may still run an old server, so it is pointed at this one before any goes.
  output({ ...server, args: [...server.args, "hook", "upgraded"] })
    .then(() => removeUnused(context.globalStorageUri.fsPath))
    .catch((error: unknown) => {
      log.warn(`Could not remove an old server: ${String(error)}`);
    });
  return server;
}

async function install(wheel: string, folder: string, log: LogOutputChannel): Promise<void> {
  const options = { location: ProgressLocation.Notification, title: "Setting up Tare", cancellable: true };
  await window.withProgress(options, async (progress, token) => {
    const stop = new AbortController();
    token.onCancellationRequested(() => {
      stop.abort();
    });
    const step = async (message: string, command: string, args: string[]) => {
      progress.report({ message });
      log.info(`${command} ${args.join(" ")}`);
      const running = promisify(execFile)(command, args, { cwd: folder, signal: stop.signal });
      running.child.stdout?.on("data", (text: string) => {
        log.info(text.trimEnd());
      });
      await running.catch((error: unknown) => {
        if (stop.signal.aborted) throw new Error("Setting up was cancelled.");
        const { stdout = "", stderr = "" } = error as { stdout?: string; stderr?: string };
        log.error(stderr);
        throw new Error(`Failed while ${message}: ${(stderr || stdout).trim().split("\n").at(-1) ?? ""}`);
      });
    };
    await step("creating a private Python environment", await findPython(), ["-I", "-m", "venv", folder]);
    const pip = ["-I", "-m", "pip", "install", "--no-input", "--disable-pip-version-check", "--progress-bar=off"];
    await step("installing the server's libraries", pythonOf(folder), [...pip, wheel]);
  });
}

async function findPython(): Promise<string> {
  const configured = configuredProgram("python");
  // tiktoken has no wheel for Windows on ARM, where the x64 build of Python runs too.
  const fits = "sys.version_info >= (3, 11) and sysconfig.get_platform() != 'win-arm64'";
  const args = ["-I", "-c", `import sys, sysconfig; print(${fits})`];
  for (const command of configured ? [configured] : PYTHONS.flatMap(onPath)) {
    if ((await output({ command, args })).startsWith("True")) return command;
  }
  const build = WINDOWS && process.arch === "arm64" ? ", in its x64 build" : "";
  throw new Error(`Tare needs Python 3.11 or newer${build}. Install it, or name it in the setting tare.python.`);
}

async function removeUnused(storage: string): Promise<void> {
  for (const name of await fs.readdir(storage)) {
    const folder = path.join(storage, name);
    if (name.startsWith("server-") && Date.now() - (await fs.stat(folder)).mtimeMs > UNUSED_FOR_MS)
      await remove(folder);
  }
}

function pythonOf(environment: string): string {
  return path.join(environment, WINDOWS ? "Scripts/python.exe" : "bin/python");
}

function remove(folder: string): Promise<void> {
  return fs.rm(folder, { recursive: true, force: true });
}

/** What a program prints, or nothing if it fails. */
async function output({ command, args }: Program): Promise<string> {
  const running = promisify(execFile)(command, args, { cwd: homedir(), timeout: 30_000 });
  return running.then(
    ({ stdout }) => stdout,
    () => "",
  );
}
