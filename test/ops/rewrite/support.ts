import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { dispatch, engineCommands } from "../../../src/front/cli/dispatch.ts";
import { tempTree } from "../../support/files.ts";
import { testIo } from "../../support/io.ts";
import { openDowse } from "../../support/product.ts";

export const word = (pattern, replacement) => ({ mode: "word", pattern, replacement });

/** Every file below a directory but git's own, by path. */
export function contentsOf(dir, encoding = "utf8") {
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => relative(dir, join(entry.parentPath, entry.name)));
  return Object.fromEntries(
    paths.filter((path) => !path.startsWith(".git/")).map((path) => [path, readFileSync(join(dir, path), encoding)]),
  );
}

export const gitApply = (cwd, input) => execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd, input });

/** A tree, an engine, and the `rewrite` command in this process. A last argument that is an object sets up its `Io`. */
export async function project(files) {
  const [dir, dowse] = [tempTree(files), await openDowse({ watch: false })];
  async function run(...args) {
    const io = testIo({ cwd: dir, ...(typeof args.at(-1) === "object" ? args.pop() : {}) });
    const status = await dispatch(engineCommands, ["rewrite", ...args], io, dowse);
    return { status, stdout: io.text(), stderr: io.errors() };
  }
  return { dir, dowse, run, contents: (encoding) => contentsOf(dir, encoding) };
}
