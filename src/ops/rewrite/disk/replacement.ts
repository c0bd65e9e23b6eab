// Replaces one file atomically: a temporary file beside it is written, made durable, and renamed over it.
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
import { errnoOf } from "../../../base/errors.ts";
import { inodeOf, onceReleased } from "../../../base/platform.ts";
import { isGone } from "../../../sources/entries.ts";
import { nativePath, pathToBytes } from "../../../text/paths.ts";
import { hashOf } from "../edits/passes.ts";
import { Refusal } from "../edits/refusal.ts";
import { type Attributes, attributesOf, setAttributes } from "./attributes.ts";
import { type DiskFile, readDiskFile } from "./read-file.ts";

export const CHANGED = "it has changed since it was read";
const PERMISSIONS = 0o7777n;

/** All of a file that its replacement keeps. */
export interface Original extends DiskFile {
  readonly attributes: Attributes;
}

export const readOriginal = (path: string): Original => readDiskFile(path, (fd) => ({ attributes: attributesOf(fd) }));

/** The name follows from the file's, so that a journal is enough to find what a kill left behind. */
const temporaryFor = (path: string): string | Buffer =>
  nativePath(join(dirname(path), `.dowse-${hashOf(pathToBytes(basename(path))).slice(0, 16)}.tmp`));

export function removeTemporary(path: string): void {
  try {
    unlinkSync(temporaryFor(path));
  } catch (error) {
    if (!isGone(error)) throw error;
  }
}

const accessOf = ({ stats, attributes }: Original): unknown[] => [stats.mode, stats.uid, stats.gid, attributes];

export const hasSameAccess = (a: Original, b: Original): boolean => isDeepStrictEqual(accessOf(a), accessOf(b));

function keepOwner(fd: number, { stats }: DiskFile): void {
  const { uid, gid } = fstatSync(fd, { bigint: true });
  try {
    if (uid !== stats.uid || gid !== stats.gid) fchownSync(fd, Number(stats.uid), Number(stats.gid));
  } catch (error) {
    throw errnoOf(error) === "EPERM" ? new Refusal("a new file could not be given its owner and group") : error;
  }
}

/** Renaming asks only the directory, but a file that is read-only is meant to stay. */
function refuseReadOnly(path: string): void {
  try {
    accessSync(nativePath(path), constants.W_OK);
  } catch (error) {
    // The second is what Windows says.
    throw errnoOf(error) === "EACCES" || errnoOf(error) === "EPERM" ? new Refusal("it is read-only") : error;
  }
}

/** Lets `create` make the temporary file, and renames that over the file if this is still as it was read. */
async function replace(path: string, old: Original, create: (temporary: string | Buffer) => unknown): Promise<void> {
  refuseReadOnly(path);
  const temporary = temporaryFor(path);
  try {
    await create(temporary);
    await onceReleased(() => {
      // Bytes are compared, since timestamps miss a write within their resolution.
      const now = readOriginal(path);
      if (inodeOf(now.stats) !== inodeOf(old.stats) || !hasSameAccess(now, old) || !now.bytes.equals(old.bytes))
        throw new Refusal(CHANGED);
      renameSync(temporary, nativePath(path));
    });
  } catch (error) {
    if (errnoOf(error) === "EEXIST")
      throw new Refusal(`${temporary} is in the way, as if another rewrite were at work`);
    removeTemporary(path);
    throw error;
  }
}

export function replaceByBytes(path: string, old: Original, bytes: Buffer): Promise<void> {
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

export function replaceByLink(path: string, old: Original, target: string): Promise<void> {
  return replace(path, old, (temporary) => linkSync(nativePath(target), temporary));
}
