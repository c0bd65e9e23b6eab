// Applies a journal in either direction: to its `after` side for a write, and to its `before` side for an undo.

import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsync,
  linkSync,
  openSync,
  renameSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual, promisify } from "node:util";
import extensions from "fs-native-extensions";
import { errnoOf, reasonOf } from "../../../base/errors.ts";
import { inodeOf, onceReleased } from "../../../base/platform.ts";
import { isGone, realPath } from "../../../sources/entries.ts";
import { syncDirectory } from "../../../store/files/directory.ts";
import { nativePath, pathToBytes } from "../../../text/paths.ts";
import { FileRefusal, hashOf, refusalOf, spliced } from "../edits/edit.ts";
import { type DiskFile, readDiskFile } from "../edits/file-text.ts";
import { type Journal, type JournalEntry, Side, splicesTo } from "./journal.ts";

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

// Replaces one file atomically: a temporary file beside it is written, made durable, and renamed over it. The new file
// keeps the mode, the owner and the extended attributes, which on Linux also hold the access control list and the SELinux
// label.

type Attributes = ReadonlyMap<string, Buffer>;

/** The system derives these from the content or from who wrote it, and lets nobody copy them. */
const OF_THE_SYSTEM = /^(?:security\.(?:ima|evm|capability)|com\.apple\.(?:macl|provenance))$/;

function attributesOf(fd: number): Attributes {
  // There the library lists alternate streams, and cannot tell a volume that has none from a failing one.
  if (process.platform === "win32") return new Map();
  try {
    const names = extensions.listAttrsSync(fd).filter((name) => !OF_THE_SYSTEM.test(name));
    return new Map(names.map((name) => [name, extensions.getAttrSync(fd, name) ?? Buffer.alloc(0)]));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOTSUP") return new Map();
    throw new FileRefusal(`its extended attributes cannot be read: ${reasonOf(error)}`);
  }
}

/** Gives a new file exactly these attributes. It may have inherited others, such as its directory's default access list. */
function setAttributes(fd: number, wanted: Attributes): void {
  const own = attributesOf(fd);
  for (const name of new Set([...own.keys(), ...wanted.keys()])) {
    const value = wanted.get(name);
    try {
      // A label that the system gives every new file cannot be removed, and grants nothing that the old one lacked.
      if (!value && name.startsWith("system.")) extensions.removeAttrSync(fd, name);
      if (value && !own.get(name)?.equals(value)) extensions.setAttrSync(fd, name, value);
    } catch (error) {
      throw new FileRefusal(`a new file could not be given its attribute ${name}: ${reasonOf(error)}`);
    }
  }
}

const CHANGED = "it has changed since it was read";
const PERMISSIONS = 0o7777n;

/** All of a file that its replacement keeps. */
interface OriginalFile extends DiskFile {
  readonly attributes: Attributes;
}

const readOriginal = (path: string): OriginalFile => readDiskFile(path, (fd) => ({ attributes: attributesOf(fd) }));

/** The name is derived from the file's, so that the journal is enough to find what a killed run left behind. */
const temporaryFor = (path: string): string | Buffer =>
  nativePath(join(dirname(path), `.dowse-${hashOf(pathToBytes(basename(path))).slice(0, 16)}.tmp`));

function removeTemporary(path: string): void {
  try {
    unlinkSync(temporaryFor(path));
  } catch (error) {
    if (!isGone(error)) throw error;
  }
}

const accessOf = ({ stats, attributes }: OriginalFile): unknown[] => [stats.mode, stats.uid, stats.gid, attributes];

const hasSameAccess = (a: OriginalFile, b: OriginalFile): boolean => isDeepStrictEqual(accessOf(a), accessOf(b));

function keepOwner(fd: number, { stats }: DiskFile): void {
  const { uid, gid } = fstatSync(fd, { bigint: true });
  try {
    if (uid !== stats.uid || gid !== stats.gid) fchownSync(fd, Number(stats.uid), Number(stats.gid));
  } catch (error) {
    throw errnoOf(error) === "EPERM" ? new FileRefusal("a new file could not be given its owner and group") : error;
  }
}

/** A rename needs only write permission on the directory, but a read-only file is not meant to be changed. */
function refuseReadOnly(path: string): void {
  try {
    accessSync(nativePath(path), constants.W_OK);
  } catch (error) {
    // Windows reports EPERM.
    throw errnoOf(error) === "EACCES" || errnoOf(error) === "EPERM" ? new FileRefusal("it is read-only") : error;
  }
}

/** Lets `create` make the temporary file, and renames that over the file if this is still as it was read. */
async function replace(
  path: string,
  old: OriginalFile,
  create: (temporary: string | Buffer) => unknown,
): Promise<void> {
  refuseReadOnly(path);
  const temporary = temporaryFor(path);
  try {
    await create(temporary);
    await onceReleased(() => {
      // Bytes are compared, since timestamps miss a write within their resolution.
      const now = readOriginal(path);
      if (inodeOf(now.stats) !== inodeOf(old.stats) || !hasSameAccess(now, old) || !now.bytes.equals(old.bytes))
        throw new FileRefusal(CHANGED);
      renameSync(temporary, nativePath(path));
    });
  } catch (error) {
    if (errnoOf(error) === "EEXIST")
      throw new FileRefusal(`${temporary} is in the way, as if another rewrite were at work`);
    removeTemporary(path);
    throw error;
  }
}

function replaceByBytes(path: string, old: OriginalFile, bytes: Buffer): Promise<void> {
  return replace(path, old, async (temporary) => {
    const fd = openSync(temporary, "wx", 0o600);
    try {
      writeFileSync(fd, bytes);
      // A change of owner or of the access control list clears the set-id bits, so the mode comes last.
      keepOwner(fd, old);
      setAttributes(fd, old.attributes);
      fchmodSync(fd, Number(old.stats.mode & PERMISSIONS));
      await promisify(fsync)(fd);
    } finally {
      closeSync(fd);
    }
  });
}

function replaceByLink(path: string, old: OriginalFile, target: string): Promise<void> {
  return replace(path, old, (temporary) => linkSync(nativePath(target), temporary));
}
