// Copies ast-grep's matcher to dist/ast-grep/. Its package is made for bundlers, and Node cannot import it as it is.
import { copyFileSync } from "node:fs";
import { build } from "esbuild";

const PACKAGE = "node_modules/@ast-grep/wasm";

export async function copyAstGrep(): Promise<void> {
  await build({ entryPoints: [`${PACKAGE}/wasm_bg.js`], format: "cjs", outfile: "dist/ast-grep/bindings.cjs" });
  copyFileSync(`${PACKAGE}/wasm_bg.wasm`, "dist/ast-grep/matcher.wasm");
}
