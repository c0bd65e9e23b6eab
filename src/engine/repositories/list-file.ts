import { chmod, lstat, readFile, realpath, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { DiskDirectory, type Waiting } from "../../index/files/directory.ts";
import { DowseError, errnoOf, reasonOf } from "../../model/errors.ts";
import type { Source } from "../../sources/hosts/source.ts";
import { decoderFor } from "../../text/decode.ts";
import { pathFromBytes, pathToBytes } from "../../text/paths.ts";
import { type Entry, keyOf } from "./entries.ts";
import type { ParsedList } from "./list-syntax.ts";

const MOST_BYTES = 16 << 20;
const NEW_LIST =
  "# The repositories that dowse searches. After an edit, run `dowse repo sync`.\nversion: 1\nrepositories: []\n";

export const listPathOf = (home: string): string => join(home, "repositories.yaml");

/** Undefined if there is no file, which is not the same as a list that its owner has made empty. */
export async function readList(home: string): Promise<readonly Entry[] | undefined> {
  const file = await explained("read", home, () => load(home));
  return file && (await parse(file)).entries;
}

/** Refuses an entry that the list could not hold: a bad one, or one whose source or name is already there. */
export async function addEntry(home: string, entry: Entry, waiting: Waiting = {}): Promise<void> {
  const { withEntry } = await import("./list-edits.ts");
  await edit(home, waiting, "cannot add to", (list) => withEntry(list, entry));
}

/** Removes the entry with this source, and tells whether there was one. */
export async function removeEntry(home: string, source: Source, waiting: Waiting = {}): Promise<boolean> {
  const { withoutEntry } = await import("./list-edits.ts");
  return edit(home, waiting, "cannot remove from", (list) => {
    const index = list.entries.findIndex((entry) => keyOf(entry) === keyOf(source));
    return index < 0 ? undefined : withoutEntry(list, index);
  });
}

/** Adds a glob to the `exclude` of the entry with this source. */
export async function excludeFromEntry(
  home: string,
  source: Source,
  glob: string,
  waiting: Waiting = {},
): Promise<void> {
  const { withExclusion } = await import("./list-edits.ts");
  await edit(home, waiting, "cannot change", (list) => {
    const index = list.entries.findIndex((entry) => keyOf(entry) === keyOf(source));
    return index < 0 ? undefined : withExclusion(list, index, glob);
  });
}

interface ListFile {
  /** With symbolic links resolved, so that writing keeps them. */
  readonly path: string;
  readonly text: string;
  readonly mode: number;
}

async function load(home: string): Promise<ListFile | undefined> {
  try {
    await lstat(listPathOf(home));
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw error;
  }
  const path = await realpath(listPathOf(home));
  const stats = await stat(path);
  if (!stats.isFile() || stats.size > MOST_BYTES) {
    throw new DowseError("bad-argument", `${path} is not a file of at most ${MOST_BYTES >> 20} MiB; restore the list`);
  }
  const bytes = await readFile(path);
  // Bytes that are not UTF-8, in a path or a comment, are kept for writing back.
  return { path, text: pathFromBytes(decoderFor(bytes)(bytes, true)), mode: stats.mode & 0o777 };
}

async function parse({ path, text }: ListFile, failure?: string): Promise<ParsedList> {
  const { parseList } = await import("./list-syntax.ts");
  const place = (line: number) => (failure ? `${failure} ${path}` : `${path}:${line}`);
  return parseList(text, path, (line, why) => new DowseError("bad-argument", `${place(line)}: ${why}`));
}

async function edit(
  home: string,
  waiting: Waiting,
  failure: string,
  change: (list: ParsedList) => string | undefined,
): Promise<boolean> {
  const { waitForLock } = await import("../../index/files/lock.ts");
  return explained("write", home, async () => {
    const release = await waitForLock(join(home, "repositories.lock"), waiting);
    try {
      const file = (await load(home)) ?? { path: listPathOf(home), text: NEW_LIST, mode: 0o600 };
      const text = change(await parse(file));
      if (text === undefined) return false;
      await parse({ ...file, text }, failure);
      await replace({ ...file, text });
      return true;
    } finally {
      release();
    }
  });
}

async function replace({ path, text, mode }: ListFile): Promise<void> {
  const directory = new DiskDirectory(dirname(path));
  const next = `.${basename(path)}.${process.pid}.next`;
  try {
    await writeFile(join(directory.path, next), pathToBytes(text), { mode: 0o600, flush: true });
    await chmod(join(directory.path, next), mode);
    await directory.rename(next, basename(path));
  } catch (error) {
    await directory.remove(next);
    throw error;
  }
  await directory.syncDirectory();
}

async function explained<T>(verb: string, home: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!errnoOf(error)) throw error;
    const remedy =
      errnoOf(error) === "ENOENT" ? "restore the file that it links to" : "check its permissions and the disk";
    throw new DowseError("storage", `cannot ${verb} ${listPathOf(home)}: ${reasonOf(error)}; ${remedy}`, {
      cause: error,
    });
  }
}
