// Bundles the console's browser code into one module of text, so that the Worker serves it with no binding or rule.
import { renameSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const TARGET = "worker/console/built.js";

async function bundle(entry) {
  const { outputFiles } = await build({
    entryPoints: [`worker/console/browser/${entry}`],
    bundle: true,
    format: "esm",
    minify: true,
    target: ["chrome111", "firefox121", "safari16.4"],
    write: false,
  });
  return JSON.stringify(outputFiles[0].text);
}

const [script, style] = await Promise.all([bundle("main.ts"), bundle("styles/index.css")]);
// Another build may be reading it.
writeFileSync(`${TARGET}.${process.pid}`, `export const SCRIPT = ${script};\nexport const STYLE = ${style};\n`);
renameSync(`${TARGET}.${process.pid}`, TARGET);
