// Applies a journal in either direction: to its `after` side for a write, and to its `before` side for an undo.
import { dirname, join } from "node:path";
import { isGone, realPath } from "../../../sources/entries.ts";
import { syncDirectory } from "../../../store/files/directory.ts";
import { FileRefusal, hashOf, refusalOf, spliced } from "../edits/edit.ts";
import { type Journal, type JournalEntry, Side, splicesTo } from "./journal.ts";
import {
  CHANGED,
  hasSameAccess,
  type OriginalFile,
  readOriginal,
  removeTemporary,
  replaceByBytes,
  replaceByLink,
} from "./replace-file.ts";

/** Files are synced many at a time, which a file system turns into few writes of its own journal. */
const FILES_AT_ONCE = 64;
const BYTES_AT_ONCE = 32 << 20;

export interface ApplyResult {
  /** The paths that were changed, with the edits of each. Further links to a file have none. */
  readonly changed: Map<string, number>;
  /** The paths that are not as they should be, with the reason. */
  readonly refused: Map<string, string>;
  /** The paths of the entries that were on that side already. */
  readonly untouched: string[];
}

interface CurrentFile extends OriginalFile {
  readonly path: string;
  readonly hash: string;
}

/** One run over a journal, and what it has done so far. */
interface Run extends ApplyResult {
  readonly root: string;
  readonly side: Side;
}

/** Reads an entry's files. One whose content is neither the old nor the new is refused. */
function readFiles({ root, side, refused }: Run, { paths, hashes }: JournalEntry): CurrentFile[] {
  return paths.flatMap((path) => {
    try {
      const absolute = join(root, path);
      if (realPath(absolute) !== absolute)
        throw new FileRefusal("a symbolic link has taken its place, or a directory's");
      const file = readOriginal(absolute);
      const hash = hashOf(file.bytes);
      if (hashes.includes(hash)) return { ...file, path, hash };
      throw new FileRefusal(side === Side.after ? CHANGED : "it has been edited since the rewrite");
    } catch (error) {
      refused.set(path, isGone(error) ? "it is gone" : refusalOf(error));
      return [];
    }
  });
}

/** One path gets the new bytes, and the others are linked to it. */
async function applyEntry(run: Run, entry: JournalEntry, files: readonly CurrentFile[]): Promise<void> {
  const { root, side, changed, refused, untouched } = run;
  const wanted = entry.hashes[side];
  let ready = files.find(({ hash }) => hash === wanted);
  const pending = files.filter(({ hash }) => hash !== wanted);
  if (pending.length === 0) untouched.push(...files.map(({ path }) => path));
  for (const file of pending) {
    const absolute = join(root, file.path);
    try {
      if (ready && hasSameAccess(ready, file)) {
        await replaceByLink(absolute, file, join(root, ready.path));
        changed.set(file.path, 0);
        continue;
      }
      const bytes = spliced(file.bytes, splicesTo(side, entry));
      if (hashOf(bytes) !== wanted) throw new FileRefusal("its edits do not give the bytes that the journal expects");
      await replaceByBytes(absolute, file, bytes);
      changed.set(file.path, entry.count);
      ready = file;
    } catch (error) {
      // Continuing with the other paths would separate the hard links permanently.
      for (const { path } of pending) if (!changed.has(path)) refused.set(path, refusalOf(error));
      return;
    }
  }
}

/** An abort ends it between files, and is thrown when no temporary file is left. */
export async function applyJournal(
  journal: Journal,
  root: string,
  side: Side,
  signal?: AbortSignal,
): Promise<ApplyResult> {
  const run: Run = { root, side, changed: new Map(), refused: new Map(), untouched: [] };
  const directories = new Set<string>();
  let batch: [JournalEntry, CurrentFile[]][] = [];
  let bytes = 0;
  const flush = async (): Promise<void> => {
    signal?.throwIfAborted();
    await Promise.all(batch.map(([entry, files]) => applyEntry(run, entry, files)));
    [batch, bytes] = [[], 0];
  };
  for await (const entry of journal.entries()) {
    const files = readFiles(run, entry);
    // Also where nothing is left to do, as a killed run may not have synced its renames.
    for (const { path } of files) directories.add(dirname(join(root, path)));
    for (const file of files) bytes += file.bytes.length;
    if (batch.push([entry, files]) >= FILES_AT_ONCE || bytes >= BYTES_AT_ONCE) await flush();
  }
  await flush();
  for (const left = [...directories]; left.length > 0; )
    await Promise.all(left.splice(-FILES_AT_ONCE).map(syncDirectory));
  return run;
}

/** Removes the temporary files that a killed run left in the tree. */
export async function removeTemporaries(journal: Journal, root: string): Promise<void> {
  for await (const { paths } of journal.entries()) for (const path of paths) removeTemporary(join(root, path));
}
