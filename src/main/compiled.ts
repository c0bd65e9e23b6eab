// Compiling the program takes longer than searching a file, so the build keeps V8's byte code beside the bundle.
// Another version of Node rejects that code, and compiles the source as usual.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";

export const byteCodePathOf = (bundle: string): string => `${bundle}.code`;

/** Runs a CommonJS bundle. */
export function loadBundle<Exports>(bundle: string, cachedData?: Buffer): { exports: Exports; script: Script } {
  const source = `(function (module, require, __filename) {${readFileSync(bundle, "utf8")}\n})`;
  const script = new Script(source, { filename: bundle, cachedData });
  const module = { exports: {} as Exports };
  script.runInThisContext()(module, createRequire(bundle), bundle);
  return { exports: module.exports, script };
}
