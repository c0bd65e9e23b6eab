// Installs and builds whatever is missing or outdated, so that starting, testing, linking and packing work on a fresh clone.
// Plain JavaScript, because nothing that runs TypeScript is installed yet.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const below = (folder) => readdirSync(folder, { recursive: true }).map((path) => join(folder, path));

function npm(command) {
  // Standard output is kept for results. The flags undo those that an enclosing npm hands down.
  const { status } = spawnSync(`npm --no-global --no-dry-run ${command}`, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(2);
}

// npm hands --global down to its own install in its temporary clone, and so leaves a link to a folder that it then deletes.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === "true") {
  console.error("npm cannot build a git URL for a global install. Run: npm pack URL && npm install -g dowse-*.tgz");
  process.exit(2);
}
if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  npm("ci --include=dev --ignore-scripts");
}
const built = modified("dist/types/main/library.d.ts");
const inputs = ["package.json", "package-lock.json", ...below("src"), ...below("web"), ...below("scripts")];
if (inputs.some((path) => modified(path) > built)) npm("run --silent build -- --types");
