// Writes src/schema.ts from the protocol's schema, so that the type checker holds the extension to the server.

import { readFile, writeFile } from "node:fs/promises";
import { compile } from "json-schema-to-typescript";

// A field's title would become a type of its own.
const withoutTitles = (key, value) => (key === "title" && typeof value === "string" ? undefined : value);
const { $defs } = JSON.parse(await readFile("../../docs/protocol.schema.json", "utf8"), withoutTitles);
const options = { unreachableDefinitions: true, additionalProperties: false, format: false };
await writeFile("src/schema.ts", await compile({ type: "object", $defs }, "Protocol", options));
