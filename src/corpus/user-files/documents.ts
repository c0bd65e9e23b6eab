// Reading and replacing the files in DOWSE_HOME that are the user's own, and cannot be made again.

import { type BigIntStats, statSync } from "node:fs";
import { chmod, lstat, open, realpath, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { DowseError, errnoOf, reasonOf } from "../../base/errors.ts";
import {
  type Document,
  type DocumentChange,
  type DocumentName,
  type Documents,
  isUnchanged,
  type StorageId,
  type WriteOptions,
} from "../../model/documents.ts";
import { signatureOf } from "../../sources/listing/stamps.ts";
import { DiskDirectory } from "../../store/files/directory.ts";
import { decoderFor } from "../../text/decode.ts";
import { pathFromBytes, pathToBytes } from "../../text/paths.ts";

const MAX_BYTES = 16 << 20;

/** Its `place` has symbolic links resolved, so that writing keeps them. */
interface UserFile extends Document {
  readonly mode: number;
}

/**
 * Differs for every copy of a file, and stays the same through a rename or a change of its owner or mode.
 * Linux soon gives an inode's number to another file, so there the time of birth counts too. Without `statx`, Node reports the
 * time of the last change in its place, which shows on /proc, as that has no times of birth.
 */
function idOf({ ino, birthtimeNs }: BigIntStats): string {
  const hasBirthTimes = process.platform === "linux" && statSync("/proc", { throwIfNoEntry: false })?.birthtimeMs === 0;
  return hasBirthTimes && birthtimeNs > 0n ? `${ino}@${birthtimeNs}` : `${ino}`;
}

/** Undefined if there is no such file. */
async function loadFile(given: string): Promise<UserFile | undefined> {
  // Only what people write has a limit: dowse's own files grow with the installation.
  const maxBytes = given.endsWith(".json") ? Number.POSITIVE_INFINITY : MAX_BYTES;
  try {
    await lstat(given);
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw error;
  }
  const path = await realpath(given);
  const stats = await stat(path);
  if (!stats.isFile() || stats.size > maxBytes) {
    throw new DowseError("bad-argument", `${path} is not a file of at most ${MAX_BYTES >> 20} MiB; restore it`);
  }
  // Through one handle, as the path may lead to the next version at any moment.
  const handle = await open(path);
  try {
    const [bytes, id] = [await handle.readFile(), idOf(await handle.stat({ bigint: true }))];
    // Bytes that are not UTF-8, in a path or a comment, are kept for writing back.
    const text = pathFromBytes(decoderFor(bytes)(bytes, true));
    return { text, place: path, directory: dirname(path), storageId: async () => id, mode: stats.mode & 0o777 };
  } finally {
    await handle.close();
  }
}

/** Replaces a file with the text that `compose` gives, if any, and tells whether it did. */
async function replaceFile(
  { place: path, mode }: Pick<UserFile, "place" | "mode">,
  compose: (nextId: StorageId) => string | undefined | Promise<string | undefined>,
): Promise<boolean> {
  const directory = new DiskDirectory(dirname(path));
  const next = `.${basename(path)}.${process.pid}.next`;
  const nextPath = join(directory.path, next);
  let isLeftOver = false;
  try {
    const text = await compose(async () => {
      isLeftOver = true;
      await writeFile(nextPath, "", { mode: 0o600 });
      return idOf(await stat(nextPath, { bigint: true }));
    });
    if (text === undefined) return false;
    isLeftOver = true;
    await writeFile(nextPath, pathToBytes(text), { mode: 0o600, flush: true });
    await chmod(nextPath, mode);
    await directory.rename(next, basename(path));
    isLeftOver = false;
  } finally {
    if (isLeftOver) await directory.remove(next);
  }
  await directory.syncDirectory();
  return true;
}

/** Turns the failure of a system call into a `DowseError`. */
async function explained<T>(verb: string, path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!errnoOf(error)) throw error;
    const remedy =
      errnoOf(error) === "ENOENT" ? "restore the file that it links to" : "check its permissions and the disk";
    throw new DowseError("storage", `cannot ${verb} ${path}: ${reasonOf(error)}; ${remedy}`, { cause: error });
  }
}

/** Undefined if there is no such file. */
export const loadDocument = (path: string): Promise<Document | undefined> =>
  explained("read", path, () => loadFile(path));

/** The documents as files in DOWSE_HOME. Writers take turns under a kernel lock. */
export class FileDocuments implements Documents {
  readonly #home: string;
  readonly #last = new Map<DocumentName, { stamp: string | number; document: Promise<Document | undefined> }>();

  constructor(home: string) {
    this.#home = home;
  }

  placeOf(name: DocumentName): string {
    return join(this.#home, name);
  }

  read(name: DocumentName): Promise<Document | undefined> {
    const [stamp, last] = [signatureOf(this.placeOf(name)), this.#last.get(name)];
    if (stamp === last?.stamp) return last.document;
    const document = this.#reread(name, last?.document);
    this.#last.set(name, { stamp, document });
    document.catch(() => this.#last.delete(name));
    return document;
  }

  async update(name: DocumentName, change: DocumentChange, options: WriteOptions = {}): Promise<boolean> {
    const { waitForLock } = await import("../../store/files/lock.ts");
    const path = this.placeOf(name);
    return explained("write", path, async () => {
      const release = await waitForLock(`${path.replace(/\.yaml$/, "")}.lock`, options);
      try {
        const file = await loadFile(path);
        return await replaceFile(file ?? { place: path, mode: 0o600 }, (nextId) => change(file, nextId));
      } finally {
        release();
      }
    });
  }

  async #reread(name: DocumentName, earlier: Promise<Document | undefined> | undefined): Promise<Document | undefined> {
    const document = await loadDocument(this.placeOf(name));
    const before = await earlier?.catch(() => undefined);
    return (await isUnchanged(before, document)) ? before : document;
  }
}
