// Bundles the entry points of src/main.
import { createHash } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { type BuildOptions, build } from "esbuild";
import { below } from "./outdated.js";

/** The entry points of threads, which the source starts even when it is not bundled itself. */
const THREADS = ["worker", "server-thread", "watchdog"];

/** Changes with the program, so that a client never talks to a daemon of another build. */
function buildId(): string {
  const hash = createHash("sha256");
  for (const path of [
    "package.json",
    "package-lock.json",
    ...below("src").filter((name) => /(?<!\.generated)\.ts$/.test(name)),
  ]) {
    hash.update(readFileSync(path));
  }
  return hash.digest("hex").slice(0, 12);
}

const define = { BUILD_ID: JSON.stringify(buildId()) };
const common: BuildOptions = { bundle: true, platform: "node", target: "node20", packages: "external", define };
/** Each program is one file of CommonJS, which Node starts sooner than modules. Its `import()`s still run late. */
const commonJs: BuildOptions = { ...common, supported: { "dynamic-import": false } };
const inLib: BuildOptions = {
  outdir: "dist/lib",
  outExtension: { ".js": ".cjs" },
  define: { ...define, "import.meta.url": "bundleUrl" },
  banner: { js: `"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;` },
};
const mains = (...names: string[]): string[] => names.map((name) => `src/main/${name}.ts`);

/** One ES module would load every package at once, even those that only its `import()`s need. */
const inChunks = (name: string): BuildOptions => ({
  ...common,
  entryPoints: mains(name),
  format: "esm",
  outdir: "dist",
  splitting: true,
  entryNames: "lib/[name]",
  chunkNames: `${name}/[name]-[hash]`,
});

/** `outdir` must lie as deep as dist/lib, for the threads to find their assets. */
export async function bundleThreads(outdir: string): Promise<void> {
  await build({ ...commonJs, ...inLib, outdir, entryPoints: mains(...THREADS) });
}

export async function bundleAll(): Promise<void> {
  for (const folder of ["dist/lib", "dist/library", "dist/server"]) rmSync(folder, { recursive: true, force: true });
  await Promise.all([
    build(inChunks("server")),
    build(inChunks("library")),
    build({ ...commonJs, entryPoints: mains("dowse"), outfile: "dist/dowse.cjs" }),
    build({ ...commonJs, ...inLib, entryPoints: mains(...THREADS, "local", "daemon", "access", "lsp", "mcp") }),
    build({ ...common, ...inLib, entryPoints: mains("serve") }),
  ]);
}
