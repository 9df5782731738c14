// Builds the server's wheel into dist/, and packs the .vsix into the repository's dist/ or the path that is given.

import { execFileSync } from "node:child_process";
import { mkdir, readFile } from "node:fs/promises";
import path from "node:path";
import process from "node:process";
import { createVSIX } from "@vscode/vsce";

const root = path.resolve("../..");
const python =
  process.env.PYTHON ?? path.join(root, process.platform === "win32" ? ".venv/Scripts/python.exe" : ".venv/bin/python");
execFileSync(python, ["-m", "build", "--wheel", "--outdir", "dist/wheel", root], { stdio: "inherit" });

const { name, version } = JSON.parse(await readFile("package.json", "utf8"));
const packagePath = process.argv[2] ?? path.join(root, "dist", `${name}-${version}.vsix`);
await mkdir(path.dirname(packagePath), { recursive: true });
await createVSIX({ packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
