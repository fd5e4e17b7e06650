// Builds the `trifence` command into dist/cli, for a fast start. Node loads one flat CommonJS file much faster than the
// same code as shared ES modules, so each sub-command is one such file, with its own copy of all that it imports.
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, relative, sep } from "node:path";
import { build } from "esbuild";

const FOLDER = "dist/cli";

/**
 * Parsers make up over half of the code, and most runs need few of them. The core calls them synchronously, so it
 * cannot use `import()`. Each is required when one of its exports is first read, as are Node's slowest modules.
 */
const LAZY_PARSERS = ["./cel.ts", "yaml", "acorn", "@lezer/python", "unbash", "entities/decode", "jsonc-parser"];
const LAZY_BUILT_INS = ["node:crypto", "node:worker_threads"];

const require = createRequire(new URL(`../${FOLDER}/`, import.meta.url));

const OPTIONS = {
  bundle: true,
  minify: true,
  logLevel: "warning",
  format: "cjs",
  platform: "node",
  target: "node20",
  // A real `import()` would start Node's loader of ES modules.
  supported: { "dynamic-import": false },
  banner: { js: '"use strict";' },
  // Only a library reads the URL, for `createRequire`, which also takes a path.
  define: { "import.meta.dirname": "__dirname", "import.meta.url": "__filename" },
  external: ["miniflare"],
  // jsonc-parser's `main` is a UMD file whose imports a bundler cannot follow.
  mainFields: ["module", "main"],
  // The build of yaml for Node reads `process.env` at every token.
  alias: { yaml: "./node_modules/yaml/browser/index.js" },
  plugins: [
    { name: "separate-imports", setup: separateImports },
    { name: "lazy-modules", setup: loadLazily },
  ],
};

const builds = new Map();

/** Builds a module as a file of its own, once, and gives the path that requires it. It can share no state or class. */
async function buildSeparately(specifier, resolveDir) {
  const isOwn = specifier.startsWith(".");
  const file = `./${isOwn ? basename(specifier).replace(/\.\w+$/, "") : `lib-${specifier.replace(/\W/g, "-")}`}.js`;
  const entry = isOwn ? require.resolve(specifier, { paths: [resolveDir] }) : specifier;
  if (!builds.has(file)) {
    builds.set(file, { entry, done: build({ ...OPTIONS, entryPoints: [entry], outfile: `${FOLDER}/${file}` }) });
  }
  if (builds.get(file).entry !== entry) throw new Error(`${entry} and ${builds.get(file).entry} are both ${file}.`);
  await builds.get(file).done;
  return file;
}

/** Gives a file of its own to each package that is loaded with `import()`, and to what cli/ and client/ load so. */
function separateImports(plugin) {
  plugin.onResolve({ filter: /^[^:]+$/ }, async ({ kind, path, importer, resolveDir }) => {
    if (kind !== "dynamic-import" || OPTIONS.external.includes(path)) return undefined;
    const [folder] = relative(".", dirname(importer)).split(sep);
    if (path.startsWith(".") && folder !== "cli" && folder !== "client") return undefined;
    return { path: await buildSeparately(path, resolveDir), external: true };
  });
}

function loadLazily(plugin) {
  const filter = new RegExp(`^(?:${[...LAZY_PARSERS, ...LAZY_BUILT_INS].join("|")})$`);
  plugin.onResolve({ filter: /./, namespace: "lazy" }, ({ path }) => ({ path, external: true }));
  plugin.onResolve({ filter }, async ({ kind, path, resolveDir }) => {
    if (kind !== "import-statement") return undefined;
    return { path: LAZY_PARSERS.includes(path) ? await buildSeparately(path, resolveDir) : path, namespace: "lazy" };
  });
  plugin.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => {
    const getters = Object.keys(require(path)).map((key) => `get ${key}() { return load().${key}; }`);
    return {
      contents: `let loaded; const load = () => (loaded ??= require("${path}")); module.exports = {${getters.join()}};`,
    };
  });
}

export async function buildCommand() {
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(`${FOLDER}/package.json`, '{ "type": "commonjs" }\n');
  await build({ ...OPTIONS, entryPoints: ["cli/trifence.ts"], outfile: `${FOLDER}/trifence.cjs` });
  await build({ ...OPTIONS, entryPoints: ["cli/check-thread.ts"], outdir: FOLDER });
  // An ES module, so that a program which imports it waits until it is done.
  await build({
    ...OPTIONS,
    entryPoints: ["cli/bundle-policy.ts"],
    outfile: `${FOLDER}/bundle-policy.mjs`,
    format: "esm",
    define: {},
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  });
}
