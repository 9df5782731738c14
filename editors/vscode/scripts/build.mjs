// Bundles the extension and the panel's page into dist/, with the licence of every package that went into them.

import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

await rm("dist", { recursive: true, force: true });
const common = { bundle: true, minify: true, metafile: true, target: "es2022" };
const bundles = await Promise.all([
  build({ ...common, entryPoints: ["src/host/extension.ts"], outdir: "dist", platform: "node", external: ["vscode"] }),
  build({ ...common, entryPoints: ["src/panel/main.tsx"], outdir: "dist/panel", loader: { ".ttf": "file" } }),
]);

const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
const licences = [];
for (const folder of [...packages].sort()) {
  const { name, version } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  const files = (await readdir(folder)).filter((file) => /^licen[cs]e/i.test(file));
  if (!files.length) throw new Error(`${name} has no licence file to ship.`);
  for (const file of files)
    licences.push(`===== ${name} ${version} =====\n\n${await readFile(`${folder}/${file}`, "utf8")}`);
}
await writeFile("dist/LICENSES.txt", licences.join("\n\n"));
