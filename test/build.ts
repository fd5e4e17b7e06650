import { execFileSync } from "node:child_process";

/** End-to-end tests run what users run: the built command and the built Worker. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.js"], { stdio: "inherit" });
}
