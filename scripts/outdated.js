// Tells whether dist/ was made from the sources as they are now, and makes it again if not. It compares contents,
// because copying a folder or switching branches can leave an old build newer than its sources.
// Plain JavaScript, because ready.js loads it before anything is installed.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const BUILD_STAMP = "dist/.sources";
const DECLARATIONS_STAMP = "dist/types/.sources";

/** @type {(folder: string) => string[]} */
export const below = (folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((path) => join(folder, path));

/** @type {(path: string) => number} */
export const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

export function hashOfSources() {
  const hash = createHash("sha256");
  const folders = ["src", "web", "scripts"].flatMap(below).sort();
  for (const path of ["package.json", "package-lock.json", ...folders]) {
    if (path.endsWith(".generated.ts") || !statSync(path).isFile()) continue;
    hash.update(`${path}\0`).update(readFileSync(path));
  }
  return hash.digest("hex");
}

/** @type {(stamp: string, hash: string) => boolean} */
const isCurrent = (stamp, hash) => existsSync(stamp) && readFileSync(stamp, "utf8") === hash;

/** Standard output is kept for results. @type {(...args: string[]) => unknown} */
const node = (...args) => execFileSync(process.execPath, args, { stdio: ["ignore", 2, 2] });

export function buildIfOutdated() {
  if (!isCurrent(BUILD_STAMP, hashOfSources())) node("node_modules/tsx/dist/cli.mjs", "scripts/build.ts");
}

/** The library's type declarations. They take longer than the whole build, and only the package needs them. */
export function declareIfOutdated() {
  const hash = hashOfSources();
  if (isCurrent(DECLARATIONS_STAMP, hash)) return;
  rmSync("dist/types", { recursive: true, force: true });
  node("node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json", "--noCheck");
  writeFileSync(DECLARATIONS_STAMP, hash);
}
