import { execFileSync, execSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { buildCommand } from "./build-command.js";
import "./build-console.js";

rmSync("dist", { recursive: true, force: true });

const shared = { bundle: true, format: "esm", minify: true, logLevel: "warning" };

await buildCommand();

await build({
  ...shared,
  entryPoints: ["worker/index.ts", "worker/local.ts"],
  outdir: "dist/worker",
  target: "es2023",
  conditions: ["workerd", "worker", "browser"],
  external: ["cloudflare:*"],
});

// These run inside users' programs, where an uncaught error prints its line and its class's name.
const library = { ...shared, minify: false, target: "es2023" };

await build({ ...library, entryPoints: ["client/index.ts"], outfile: "dist/client/index.js" });

await build({ ...library, entryPoints: ["core/index.ts"], outdir: "dist/core" });

execSync("npx --no -- tsc -p scripts/tsconfig.types.json", { stdio: "inherit" });

// A compile cache in dist would be packed with the rest.
const env = { ...process.env, NODE_DISABLE_COMPILE_CACHE: "1" };
const schema = execFileSync(process.execPath, ["dist/cli/main.js", "lint", "--schema"], { env });
writeFileSync("dist/trifence.schema.json", schema);
