// What the source needs in order to run at all, bundled or not: generated tables, WebAssembly kernels, grammars and
// ast-grep's matcher. Each is made only when it is missing or outdated.
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import { GRAMMARS } from "./grammars.ts";
import { below, modified } from "./outdated.js";

const GENERATORS: Record<string, () => Promise<string>> = {
  "src/model/languages.generated.ts": async () => (await import("./generate/languages.ts")).languageTable(),
  "src/text/unicode.generated.ts": async () => (await import("./generate/unicode.ts")).unicodeTables(),
};

const KERNEL_CONSTANTS = [
  "src/store/segment/format.ts",
  "src/store/text/slice-format.ts",
  "src/regex/automaton-table.ts",
];

const AST_GREP = "node_modules/@ast-grep/wasm";

/** Everything depends on the versions of the packages too. */
const isOutdated = (output: string, inputs: string[]): boolean =>
  ["node_modules/.package-lock.json", ...inputs].some((input) => modified(input) > modified(output));

/** Compiles `NAME/assembly/main.ts` to `dist/NAME.wasm`. */
async function compileKernel(folder: string): Promise<void> {
  const output = join("dist", `${basename(dirname(folder))}.wasm`);
  if (!isOutdated(output, [...below(folder), ...KERNEL_CONSTANTS])) return;
  const asc = await import("assemblyscript/asc");
  const options = "-O3 --runtime stub --noAssert --use abort= --enable simd --disableWarning 201".split(" ");
  const { error } = await asc.main([join(folder, "main.ts"), "-o", output, ...options], { stderr: process.stderr });
  if (error) throw error;
}

function copyIfOutdated(source: string, output: string): void {
  if (!isOutdated(output, [source])) return;
  mkdirSync(dirname(output), { recursive: true });
  copyFileSync(source, output);
}

export async function prepareAssets(): Promise<void> {
  for (const [path, generate] of Object.entries(GENERATORS)) {
    if (isOutdated(path, below("scripts/generate"))) writeFileSync(path, await generate());
  }
  for (const [name, { wasm }] of Object.entries(GRAMMARS)) copyIfOutdated(wasm, `dist/grammars/${name}.wasm`);
  for (const folder of below("src").filter((path) => basename(path) === "assembly")) await compileKernel(folder);
  copyIfOutdated(`${AST_GREP}/wasm_bg.wasm`, "dist/ast-grep/matcher.wasm");
  // ast-grep's package is made for bundlers, and Node cannot import it as it is.
  const outfile = "dist/ast-grep/bindings.cjs";
  if (isOutdated(outfile, [])) await build({ entryPoints: [`${AST_GREP}/wasm_bg.js`], format: "cjs", outfile });
}
