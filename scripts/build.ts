// Builds dist/: generated tables, WebAssembly kernels, bundles, licences and, with --types, the library's declarations.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { type BuildOptions, build } from "esbuild";
import { byteCodePathOf, loadBundle } from "../src/main/compiled.ts";
import type * as Local from "../src/main/local.ts";
import { copyAstGrep } from "./ast-grep.ts";
import { languageTable } from "./generate/languages.ts";
import { unicodeTables } from "./generate/unicode.ts";
import { copyGrammars } from "./grammars.ts";
import { writeNotices } from "./notices.ts";
import { buildWeb } from "./web.ts";

const generated: Record<string, () => string> = {
  "src/model/languages.generated.ts": languageTable,
  "src/text/unicode.generated.ts": unicodeTables,
};

const modified = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const below = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => join(folder, path));
const isOutdated = (output: string, inputs: string[]): boolean =>
  inputs.some((input) => modified(input) > modified(output));

const KERNEL_CONSTANTS = [
  "src/store/segment/format.ts",
  "src/store/text/slice-format.ts",
  "src/regex/automaton/table.ts",
];

/** Compiles `NAME/assembly/main.ts` to `dist/NAME.wasm`. */
async function compileKernel(folder: string): Promise<void> {
  const output = join("dist", `${basename(dirname(folder))}.wasm`);
  if (!isOutdated(output, [...below(folder), ...KERNEL_CONSTANTS])) return;
  const asc = await import("assemblyscript/asc");
  const options = "-O3 --runtime stub --noAssert --use abort= --enable simd --disableWarning 201".split(" ");
  const { error } = await asc.main([join(folder, "main.ts"), "-o", output, ...options], { stderr: process.stderr });
  if (error) throw error;
}

/** Changes with the program, so that a client never talks to a daemon of another build. */
function buildId(): string {
  const hash = createHash("sha256");
  for (const path of ["package.json", ...below("src").filter((name) => name.endsWith(".ts"))]) {
    hash.update(readFileSync(path));
  }
  return hash.digest("hex").slice(0, 12);
}

/** Each program is one file of CommonJS, which Node starts sooner than modules. Its `import()`s still run late. */
async function bundle(): Promise<void> {
  const define = { BUILD_ID: JSON.stringify(buildId()) };
  const common: BuildOptions = { bundle: true, platform: "node", target: "node20", packages: "external", define };
  const commonJs: BuildOptions = { ...common, supported: { "dynamic-import": false } };
  const inLib: BuildOptions = {
    outdir: "dist/lib",
    outExtension: { ".js": ".cjs" },
    define: { ...define, "import.meta.url": "bundleUrl" },
    banner: { js: `"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;` },
  };
  const mains = (...names: string[]): string[] => names.map((name) => `src/main/${name}.ts`);
  // One ES module would load every package at once, even those that only its `import()`s need.
  const inChunks = (name: string): BuildOptions => ({
    ...common,
    entryPoints: mains(name),
    format: "esm",
    outdir: "dist",
    splitting: true,
    entryNames: "lib/[name]",
    chunkNames: `${name}/[name]-[hash]`,
  });
  for (const folder of ["dist/lib", "dist/library", "dist/server"]) rmSync(folder, { recursive: true, force: true });
  await Promise.all([
    build(inChunks("server")),
    build(inChunks("library")),
    build({ ...commonJs, entryPoints: mains("dowse"), outfile: "dist/dowse.cjs" }),
    build({
      ...commonJs,
      ...inLib,
      entryPoints: mains("local", "daemon", "watchdog", "worker", "server-thread", "access", "lsp", "mcp"),
    }),
    build({ ...common, ...inLib, entryPoints: mains("serve") }),
  ]);
}

/** V8 compiles a function when it is first called, so the byte code is taken after searches that find nothing. */
async function keepByteCode(): Promise<void> {
  const path = resolve("dist/lib/local.cjs");
  const scratch = mkdtempSync(join(tmpdir(), "dowse-build-"));
  const [cwd, home] = [join(scratch, "tree"), join(scratch, "home")];
  cpSync("LICENSE", join(cwd, "LICENSE"));
  // Another process indexes, or every command would load the indexer's byte code too.
  const env = { ...process.env, DOWSE_HOME: home, DOWSE_DAEMON: "0" };
  execFileSync(process.execPath, [resolve("dist/dowse.cjs"), "index"], { cwd, env, stdio: "pipe" });
  const { exports, script } = loadBundle<typeof Local>(path);
  const output = { isTerminal: false, columns: undefined };
  const caller = { cwd, env: {}, pid: 0, isStdinReadable: false, stdout: output, stderr: output };
  for (const pattern of ["ab[sz]ent\\d+", "absent0"]) {
    await exports.runLocally({ ...caller, args: ["grep", pattern, "LICENSE", "."] }, join(scratch, "no-home"), false);
    await exports.runLocally({ ...caller, args: ["grep", pattern] }, home, false);
  }
  await exports.runLocally({ ...caller, args: ["search", "qzxwvk"] }, home, false);
  writeFileSync(byteCodePathOf(path), script.createCachedData());
  rmSync(scratch, { recursive: true, force: true });
}

mkdirSync("dist", { recursive: true });
for (const [path, generate] of Object.entries(generated)) {
  if (isOutdated(path, ["package-lock.json", ...below("scripts/generate")])) writeFileSync(path, generate());
}
for (const folder of below("src").filter((path) => basename(path) === "assembly")) await compileKernel(folder);
copyGrammars();
await copyAstGrep();
const [webPackages] = await Promise.all([buildWeb(), bundle()]);
writeNotices(webPackages);
await keepByteCode();
if (process.argv.includes("--types")) {
  rmSync("dist/types", { recursive: true, force: true });
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "-p", "tsconfig.types.json", "--noCheck"], { stdio: "inherit" });
}
