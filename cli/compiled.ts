import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

// Importing these as ES modules would load all that they offer lazily, streams included.
const require = createRequire(import.meta.url);
const { existsSync, readFileSync, renameSync, writeFileSync } = require("node:fs") as typeof import("node:fs");
const { Script } = require("node:vm") as typeof import("node:vm");

/**
 * Loads a CommonJS bundle through V8's code cache, since compiling is most of a short run. The cache is code, so it is
 * kept beside the bundle, where only those who could change the bundle can write.
 */
export function loadCompiled(bundle: URL): unknown {
  const filename = fileURLToPath(bundle);
  const cache = `${filename}.${process.version}.cache`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  const script = new Script(`(function (module, require, __filename) {${readFileSync(filename, "utf8")}\n})`, {
    filename,
    cachedData,
  });
  if (!cachedData || script.cachedDataRejected) {
    // At exit, so that it holds the functions that this run compiled.
    process.once("exit", () => {
      try {
        writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
        renameSync(`${cache}.${process.pid}`, cache);
      } catch {
        // A read-only install just starts more slowly.
      }
    });
  }
  const module = { exports: {} };
  (script.runInThisContext() as (module: object, load: typeof require, filename: string) => void)(
    module,
    require,
    filename,
  );
  return module.exports;
}
