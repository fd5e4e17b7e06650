import { rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });

const shared = { bundle: true, format: "esm", minify: true, logLevel: "warning" };

// Split, so that a command loads only the code that it runs.
await build({
  ...shared,
  entryPoints: ["cli/main.ts"],
  outdir: "dist/cli",
  platform: "node",
  target: "node20",
  splitting: true,
  external: ["miniflare"],
  banner: {
    js: 'import { createRequire as _createRequire } from "node:module"; const require = _createRequire(import.meta.url);',
  },
});
