// Installs and builds whatever is missing or outdated, so that starting, testing, linking and packing work on a fresh clone.
// Plain JavaScript, because nothing that runs TypeScript is installed yet.
import { spawnSync } from "node:child_process";
import { buildIfOutdated, declareIfOutdated, modified } from "./outdated.js";

// npm hands --global down to its own install in its temporary clone, and so leaves a link to a folder that it then deletes.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === "true") {
  console.error("npm cannot build a git URL for a global install. Run: npm pack URL && npm install -g dowse-*.tgz");
  process.exit(2);
}
if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  // Standard output is kept for results. The flags undo those that an enclosing npm hands down.
  const install = "npm --no-global --no-dry-run ci --include=dev --ignore-scripts";
  if (spawnSync(install, { shell: true, stdio: ["ignore", 2, 2] }).status !== 0) process.exit(2);
}
try {
  buildIfOutdated();
  declareIfOutdated();
} catch (error) {
  console.error(error.message);
  process.exit(2);
}
