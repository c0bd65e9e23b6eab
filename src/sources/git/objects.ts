// Reads git's trees and blobs.
import { comparePaths } from "../../text/paths.ts";
import { asInput, fromRaw, type GitOptions, linesOf, runGit, streamGit, unreadable } from "./run.ts";

export interface PathspecOptions extends GitOptions {
  /** Pathspecs, without which all files count. */
  readonly only?: readonly string[];
}

/** Regular files as columns, in `comparePaths` order. Symbolic links are left out. */
export interface TreeFiles {
  readonly paths: readonly string[];
  readonly blobs: readonly string[];
  readonly sizes: Float64Array;
  /** The paths of submodules, whose files are in other repositories. */
  readonly submodules: readonly string[];
}

/** The files and submodules that are new or changed, and those that are no more. */
export interface TreeChanges extends TreeFiles {
  /** A file that became a submodule, or the reverse, is removed and also new. */
  readonly removed: readonly string[];
}

const kindOf = (mode: string) => (mode.startsWith("100") ? "file" : mode.startsWith("160") ? "submodule" : undefined);

type Columns = Record<keyof TreeFiles, string[]>;

async function readTree(gitDir: string, commit: string, flags: string[], options: PathspecOptions): Promise<Columns> {
  const args = ["ls-tree", "-r", "-z", "--full-tree", ...flags, "--end-of-options", commit, ...(options.only ?? [])];
  const output = await runGit(gitDir, args, options);
  const [paths, blobs, sizes, submodules]: string[][] = [[], [], [], []];
  // An entry is "MODE TYPE ID\tPATH\0", and with -l " SIZE" follows the id.
  for (let at = 0; at < output.length; ) {
    const tab = output.indexOf("\t", at);
    const end = output.indexOf("\0", tab);
    const kind = kindOf(output.slice(at, at + 6));
    if (kind) (kind === "file" ? paths : submodules).push(fromRaw(output.slice(tab + 1, end)));
    if (kind === "file") {
      const id = at + "100644 blob ".length;
      const idEnd = flags.includes("-l") ? output.indexOf(" ", id) : tab;
      blobs.push(output.slice(id, idEnd));
      sizes.push(output.slice(idEnd, tab));
    }
    at = end + 1;
  }
  return { paths, blobs, sizes, submodules };
}

export async function listTree(gitDir: string, commit: string, options: GitOptions = {}): Promise<TreeFiles> {
  return sorted(gitDir, await readTree(gitDir, commit, ["-l"], options));
}

/** The ids of a commit's files, by path. No blob is read, so a partial clone can answer. */
export async function blobIds(gitDir: string, commit: string, options: PathspecOptions): Promise<Map<string, string>> {
  const { paths, blobs } = await readTree(gitDir, commit, [], options);
  return new Map(paths.map((path, i) => [path, blobs[i]]));
}

/** Costs what changed. A file whose mode alone changed has not. Fails if the clone no longer holds `from`. */
export async function diffTrees(
  gitDir: string,
  from: string,
  to: string,
  options: GitOptions = {},
): Promise<TreeChanges> {
  const args = [..."diff-tree -r -z --no-renames --ignore-submodules=none --end-of-options".split(" "), from, to, "--"];
  const fields = (await runGit(gitDir, args, options)).split("\0");
  const [paths, blobs, removed, submodules]: string[][] = [[], [], [], []];
  for (let i = 0; i + 1 < fields.length; i += 2) {
    const [oldMode, newMode, oldId, newId] = fields[i].slice(1).split(" ");
    const [was, is, path] = [kindOf(oldMode), kindOf(newMode), fromRaw(fields[i + 1])];
    if (was && was !== is) removed.push(path);
    if (is === "submodule") submodules.push(path);
    if (is !== "file" || (was === "file" && oldId === newId)) continue;
    paths.push(path);
    blobs.push(newId);
  }
  const measure = ["cat-file", "--batch-check=%(objectsize)", "--buffer"];
  const sizes = blobs.length > 0 ? linesOf(await runGit(gitDir, measure, { ...options, input: asInput(blobs) })) : [];
  return { ...sorted(gitDir, { paths, blobs, sizes, submodules }), removed: removed.sort(comparePaths) };
}

function sorted(gitDir: string, { paths, blobs, sizes, submodules }: Columns): TreeFiles {
  const order = paths.map((_, i) => i).sort((a, b) => comparePaths(paths[a], paths[b]));
  const numbers = new Float64Array(order.map((i) => Number(sizes[i])));
  if (numbers.includes(Number.NaN)) throw unreadable(gitDir, "a file's object is missing");
  const inOrder = (column: readonly string[]): string[] => order.map((i) => column[i]);
  return { paths: inOrder(paths), blobs: inOrder(blobs), sizes: numbers, submodules: submodules.sort(comparePaths) };
}

export interface GitBlob {
  readonly id: string;
  readonly size: number;
  /** The first 64 KiB or more, or all of a smaller blob, which then needs no further wait. */
  readonly head: Buffer;
  /** All of the blob, starting with `head`. Valid until the next blob is asked for, which skips what was not read. */
  readonly pieces: AsyncIterable<Buffer>;
}

const HEAD_BYTES = 65_536;
const LONGEST_LFS_POINTER = 1023;
/** Git then streams large blobs, and maps little of a pack at a time. */
const BOUNDED_MEMORY = [
  ["core.bigFileThreshold", "8m"],
  ["core.packedGitWindowSize", "32m"],
  ["core.packedGitLimit", "256m"],
] as const;

/** Whether a file stands for one that Git LFS keeps elsewhere. */
export function isLfsPointer({ size, head }: Pick<GitBlob, "size" | "head">): boolean {
  if (size > LONGEST_LFS_POINTER || head[0] !== "v".charCodeAt(0)) return false;
  const text = head.toString("latin1");
  return (
    /^version https:\/\/(git-lfs|hawser)\.github\.com\/spec\/v1\r?\n/.test(text) && /^oid sha256:\w{64}/m.test(text)
  );
}

/** The blobs with these ids, in this order, through one process that runs no further ahead than its pipe holds. */
export async function* readBlobs(
  gitDir: string,
  ids: readonly string[],
  options: GitOptions = {},
): AsyncGenerator<GitBlob, void> {
  const run = { ...options, input: asInput(ids), config: BOUNDED_MEMORY };
  const chunks = streamGit(gitDir, ["cat-file", "--batch", "--buffer"], run);
  let held: Buffer = Buffer.alloc(0);
  /** What is not yet taken of the current blob. */
  let left = 0;

  async function readMore(): Promise<void> {
    const { value } = await chunks.next();
    if (!value) throw unreadable(gitDir, "git's output ends early");
    held = held.length > 0 ? Buffer.concat([held, value]) : value;
  }

  function take(): Buffer {
    const piece = held.subarray(0, left);
    held = held.subarray(piece.length);
    left -= piece.length;
    return piece;
  }

  async function* piecesFrom(head: Buffer): AsyncGenerator<Buffer> {
    if (head.length > 0) yield head;
    while (left > 0) {
      await readMore();
      yield take();
    }
  }

  try {
    // Git prints "ID blob SIZE\n", the bytes, and a newline. Skipping one byte drops that newline, or a digit of the first id.
    for (const id of ids) {
      while (held.indexOf("\n", 1) < 0) await readMore();
      const end = held.indexOf("\n", 1);
      const [, type, digits] = held.toString("latin1", 1, end).split(" ");
      if (type !== "blob") throw unreadable(gitDir, `the blob ${id} is missing`);
      const size = Number(digits);
      held = held.subarray(end + 1);
      left = size;
      while (held.length < Math.min(size, HEAD_BYTES)) await readMore();
      const head = take();
      yield { id, size, head, pieces: piecesFrom(head) };
      for (; left > 0; take()) await readMore();
    }
  } finally {
    await chunks.return();
  }
}
