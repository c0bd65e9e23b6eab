import { comparePaths } from "../../text/paths.ts";
import { asInput, fromRaw, type GitOptions, linesOf, type PathspecOptions, runGit, unreadable } from "./run.ts";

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
  const output = await runGit(
    gitDir,
    ["ls-tree", "-r", "-z", "--full-tree", ...flags, "--end-of-options", commit, ...(options.only ?? [])],
    options,
  );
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
  const args = [
    "diff-tree",
    "-r",
    "-z",
    "--no-renames",
    "--ignore-submodules=none",
    "--end-of-options",
    from,
    to,
    "--",
  ];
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
  return {
    paths: order.map((i) => paths[i]),
    blobs: order.map((i) => blobs[i]),
    sizes: numbers,
    submodules: submodules.sort(comparePaths),
  };
}
