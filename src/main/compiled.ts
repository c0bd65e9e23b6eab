// Compiling the program takes longer than searching a file, so the build keeps V8's byte code beside the bundle.
// Any other Node than the one that built it compiles the source as usual.
import { readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";

/** V8 checks only its version, and crashes on code from another build of it. The executable's size tells those apart. */
export const byteCodePathOf = (bundle: string): string =>
  `${bundle}.${process.version}-${statSync(process.execPath).size}.code`;

/** Runs a CommonJS bundle. */
export function loadBundle<Exports>(bundle: string, cachedData?: Buffer): { exports: Exports; script: Script } {
  const source = `(function (module, require, __filename) {${readFileSync(bundle, "utf8")}\n})`;
  const script = new Script(source, { filename: bundle, cachedData });
  const module = { exports: {} as Exports };
  script.runInThisContext()(module, createRequire(bundle), bundle);
  return { exports: module.exports, script };
}
