// Replaces one file atomically: a temporary file beside it is written, made durable, and renamed over it. The new file
// keeps the mode, the owner and the extended attributes, which on Linux also hold the access control list and the SELinux
// label.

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
import { isGone } from "../../../sources/entries.ts";
import { nativePath, pathToBytes } from "../../../text/paths.ts";
import { FileRefusal, hashOf } from "../edits/edit.ts";
import { type DiskFile, readDiskFile } from "../edits/file-text.ts";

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

export const CHANGED = "it has changed since it was read";
const PERMISSIONS = 0o7777n;

/** All of a file that its replacement keeps. */
export interface OriginalFile extends DiskFile {
  readonly attributes: Attributes;
}

export const readOriginal = (path: string): OriginalFile =>
  readDiskFile(path, (fd) => ({ attributes: attributesOf(fd) }));

/** The name is derived from the file's, so that the journal is enough to find what a killed run left behind. */
const temporaryFor = (path: string): string | Buffer =>
  nativePath(join(dirname(path), `.dowse-${hashOf(pathToBytes(basename(path))).slice(0, 16)}.tmp`));

export function removeTemporary(path: string): void {
  try {
    unlinkSync(temporaryFor(path));
  } catch (error) {
    if (!isGone(error)) throw error;
  }
}

const accessOf = ({ stats, attributes }: OriginalFile): unknown[] => [stats.mode, stats.uid, stats.gid, attributes];

export const hasSameAccess = (a: OriginalFile, b: OriginalFile): boolean => isDeepStrictEqual(accessOf(a), accessOf(b));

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

export function replaceByBytes(path: string, old: OriginalFile, bytes: Buffer): Promise<void> {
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

export function replaceByLink(path: string, old: OriginalFile, target: string): Promise<void> {
  return replace(path, old, (temporary) => linkSync(nativePath(target), temporary));
}
