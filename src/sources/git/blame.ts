// Git is only ever asked to blame a commit. Blaming a work tree's file would pass it through the filters that the
// checkout's configuration names, so uncommitted lines are found by a diff that is made outside any repository.

import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { resolve } from "node:path";
import { DowseError } from "../../base/errors.ts";
import type { BlameRange } from "../../model/repositories.ts";
import { RuleFiles } from "../entries.ts";
import type { WorkTree } from "../work-tree.ts";
import { headOf, isSparse, shallowCommits } from "./history.ts";
import {
  fromRaw,
  type GitOptions,
  type GitRunOptions,
  gistOf,
  lacksObjects,
  linesOf,
  runGit,
  toRaw,
  tryGit,
} from "./run.ts";

/** Lines of one commit share one object. Undefined for a line that is not committed. */
export type LineBlame = Pick<BlameRange, "commit" | "isBeforeHistory"> | undefined;

const BLAME = "blame --incremental --no-textconv --no-ignore-revs-file --encoding=UTF-8".split(" ");
const DIFF = "diff --no-index --text --no-ext-diff --no-textconv --no-color --ignore-cr-at-eol -U0".split(" ");
const NO_CONFIG = { GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: devNull, HOME: devNull, XDG_CONFIG_HOME: devNull };
const BEFORE_HISTORY: LineBlame = { commit: null, isBeforeHistory: true };
const LARGEST_IGNORE_FILE = 16 << 20;

function failure(stderr: string): DowseError {
  // A list of revisions may have become a link to another file since it was checked, and git quotes that.
  const gist = gistOf(stderr).replace(/(?<=invalid object name).*/, "");
  if (!lacksObjects(stderr)) return new DowseError("storage", `git blame failed: ${gist}`);
  const remedy = "in a partial clone, run `git blame` on it once, which fetches them";
  return new DowseError("not-found", `the repository lacks earlier versions of the file; ${remedy}`);
}

/** An entry is "ID OLD-LINE LINE COUNT", facts on its commit if that is new, and last a line "filename PATH". */
function parseBlame(output: string, cutOff: ReadonlySet<string>): LineBlame[] {
  const byId = new Map([...cutOff].map((id) => [id, BEFORE_HISTORY]));
  const lines: LineBlame[] = [];
  for (const entry of output.split(/\nfilename [^\n]*\n/).slice(0, -1)) {
    const [head, ...facts] = entry.split("\n");
    const [id, , line, count] = head.split(" ");
    const fact = (name: string): string =>
      facts.find((one) => one.startsWith(`${name} `))?.slice(name.length + 1) ?? "";
    if (!byId.has(id)) {
      const date = new Date(Number(fact("author-time")) * 1000).toJSON();
      const email = fact("author-mail").slice(1, -1);
      byId.set(id, { commit: { id, author: fact("author"), email, date, summary: fact("summary") } });
    }
    const [start, end] = [Number(line) - 1, Number(line) - 1 + Number(count)];
    lines.length = Math.max(lines.length, end);
    lines.fill(byId.get(id), start, end);
  }
  return lines;
}

async function blameCommit(gitDir: string, args: readonly string[], run: GitRunOptions): Promise<LineBlame[]> {
  const output = await runGit(gitDir, [...BLAME, ...args], run);
  return parseBlame(Buffer.from(output, "latin1").toString(), await shallowCommits(gitDir, run));
}

/** The blame of each line of a file in one of dowse's clones. */
export async function blameInClone(
  gitDir: string,
  commit: string,
  path: string,
  options: GitOptions,
): Promise<LineBlame[]> {
  const absent = new DowseError(
    "not-found",
    "this server has no clone with that commit, as another machine indexes it; see its blame on its code host",
  );
  if (!existsSync(gitDir)) throw absent;
  // A name that is not UTF-8 cannot be an argument.
  if (!path.isWellFormed()) return [];
  const explain = (stderr: string): DowseError => (/bad (object|revision)/.test(stderr) ? absent : failure(stderr));
  return blameCommit(gitDir, [commit, "--", path], { ...options, explain });
}

/** The blame of each line of a file as it is on disk. Empty if it was never committed. */
export async function blameInCheckout(
  { root, gitDir }: WorkTree,
  path: string,
  options: GitOptions,
): Promise<LineBlame[]> {
  const run = { ...options, workTree: root, explain: failure };
  const head = path.isWellFormed() && (await headOf(gitDir, run));
  const committed = head && (await committedPath(gitDir, head.commit, path, run));
  if (!committed) return [];
  const [lines, text] = await Promise.all([
    blameCommit(gitDir, [...(await ignoreRevsFlags(gitDir, root, run)), head.commit, "--", committed], run),
    runGit(gitDir, ["cat-file", "blob", `${head.commit}:${committed}`], run),
  ]);
  const diff = await runGit(devNull, [...DIFF, "--", "-", `${root}/${path}`], {
    signal: options.signal,
    env: { ...(options.env ?? process.env), ...NO_CONFIG, GIT_CONFIG_COUNT: "0" },
    input: Buffer.from(text, "latin1"),
    okStatus: 1,
    explain: failure,
  });
  return applyDiff(lines, diff);
}

/** A file's path in `commit`, which differs after a `git mv`. */
async function committedPath(
  gitDir: string,
  commit: string,
  path: string,
  run: GitRunOptions,
): Promise<string | undefined> {
  const entry = await runGit(gitDir, ["ls-tree", "-z", "--full-tree", commit, `:(top,literal)${path}`], run);
  if (entry.startsWith("100")) return path;
  // Git would expand a sparse index, which writes objects.
  if (isSparse(gitDir)) return undefined;
  const renames = "diff-index --cached -M -z --name-status --diff-filter=R --ignore-submodules".split(" ");
  // Each is a status, the old path and the new one.
  const fields = (await tryGit(gitDir, [...renames, commit, "--"], run))?.split("\0") ?? [];
  const raw = toRaw(path);
  const at = fields.findIndex((field, i) => i % 3 === 2 && field === raw);
  return at < 0 ? undefined : fromRaw(fields[at - 1]);
}

/** Git fails if a file in `blame.ignoreRevsFile` is missing or holds anything but ids, and then quotes it. */
async function ignoreRevsFlags(gitDir: string, root: string, run: GitRunOptions): Promise<string[]> {
  const names = linesOf((await tryGit(gitDir, ["config", "--path", "--get-all", "blame.ignoreRevsFile"], run)) ?? "");
  // An empty name takes back those before it.
  const files = names.slice(names.lastIndexOf("") + 1).map((name) => resolve(root, fromRaw(name)));
  return files.filter(holdsOnlyIds).map((file) => `--ignore-revs-file=${file}`);
}

function holdsOnlyIds(file: string): boolean {
  const files = new RuleFiles();
  const text = (files.stat(file)?.size ?? 0) <= LARGEST_IGNORE_FILE ? files.read(file)?.toString("latin1") : undefined;
  const isId = (line: string): boolean => /^([0-9a-f]{40}|[0-9a-f]{64})?$/i.test(line.split("#", 1)[0].trim());
  return text?.split("\n").every(isId) ?? false;
}

/** Moves the old lines to their places after a diff without context. */
function applyDiff(old: readonly LineBlame[], diff: string): LineBlame[] {
  const parts: LineBlame[][] = [];
  let taken = 0;
  for (const line of linesOf(diff)) {
    const [, start, removed = "1", added = "1"] = /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line) ?? [];
    if (!start) continue;
    // A hunk that removes nothing names the line before it.
    const kept = Number(start) - (removed === "0" ? 0 : 1);
    parts.push(old.slice(taken, kept), new Array(Number(added)).fill(undefined));
    taken = kept + Number(removed);
  }
  return [...parts, old.slice(taken)].flat();
}
