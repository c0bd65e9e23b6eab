// Somebody who is not root, has no compiler, and knows nothing of this checkout.
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { tempTree } from "../support/files.ts";
import { outcomeOf } from "../support/product.ts";

/** Node, npm and git, and what git's own scripts call. */
const PROGRAMS = ["node", "npm", "git", "sh", "sed", "basename", "uname"];
const NOBODY = 65534;
const isRoot = process.getuid() === 0;

const answerOf = (command) => execFileSync("sh", ["-c", command], { encoding: "utf8" }).trim();

/** The way to the registry is the machine's. */
const registry = ["registry", "cafile", "proxy", "https-proxy"]
  .map((name) => [`npm_config_${name}`, answerOf(`npm config get ${name}`)])
  .filter(([, value]) => value !== "null");

/** `furnish` puts files into the stranger's home before it is handed over. */
export function stranger(furnish) {
  const home = tempTree();
  const bin = join(home, "bin");
  mkdirSync(bin);
  for (const name of PROGRAMS) symlinkSync(answerOf(`command -v ${name}`), join(bin, name));
  furnish(home);
  if (isRoot) execFileSync("chown", ["-hR", `${NOBODY}:${NOBODY}`, home]);
  const env = {
    ...Object.fromEntries(registry),
    HOME: home,
    PATH: bin,
    npm_config_prefix: home,
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_update_notifier: "false",
  };
  const become = isRoot
    ? [answerOf("command -v setpriv"), `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"]
    : [];

  function start(command, variables = {}) {
    const [program, ...args] = [...become, "sh", "-c", command];
    const options = { cwd: home, env: { ...env, ...variables }, stdio: ["ignore", "pipe", "pipe"] };
    const child = spawn(program, args, options);
    onTestFinished(() => void child.kill());
    return child;
  }

  /** What a shell command prints. It must succeed. */
  async function run(command) {
    const { status, stdout, stderr } = await outcomeOf(start(command));
    expect(status, `${command}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  }
  return { home, start, run };
}
