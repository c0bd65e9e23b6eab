// Installs and builds whatever is missing or outdated, so that `npm start` and `npm test` work on a fresh clone.
// Plain JavaScript, because nothing that runs TypeScript is installed yet.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const below = (folder) => readdirSync(folder, { recursive: true }).map((path) => join(folder, path));

function npm(command) {
  // Standard output is kept for results.
  const { status } = spawnSync(`npm ${command}`, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(2);
}

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  npm("ci --include=dev --ignore-scripts");
}
const built = modified("dist/types/main/library.d.ts");
if (
  ["package-lock.json", ...below("src"), ...below("web"), ...below("scripts")].some((path) => modified(path) > built)
) {
  npm("run --silent prepare");
}
