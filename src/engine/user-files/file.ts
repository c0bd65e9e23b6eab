// Reading and replacing the files in DOWSE_HOME that are the user's own, and cannot be made again.
import { chmod, lstat, readFile, realpath, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { DiskDirectory } from "../../index/files/directory.ts";
import { DowseError, errnoOf, reasonOf } from "../../model/errors.ts";
import { decoderFor } from "../../text/decode.ts";
import { pathFromBytes, pathToBytes } from "../../text/paths.ts";

const MOST_BYTES = 16 << 20;

export interface UserFile {
  /** With symbolic links resolved, so that writing keeps them. */
  readonly path: string;
  readonly text: string;
  readonly mode: number;
}

/** Undefined if there is no such file. */
export async function loadFile(given: string, mostBytes = MOST_BYTES): Promise<UserFile | undefined> {
  try {
    await lstat(given);
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw error;
  }
  const path = await realpath(given);
  const stats = await stat(path);
  if (!stats.isFile() || stats.size > mostBytes) {
    throw new DowseError("bad-argument", `${path} is not a file of at most ${MOST_BYTES >> 20} MiB; restore it`);
  }
  const bytes = await readFile(path);
  // Bytes that are not UTF-8, in a path or a comment, are kept for writing back.
  return { path, text: pathFromBytes(decoderFor(bytes)(bytes, true)), mode: stats.mode & 0o777 };
}

export async function replaceFile({ path, text, mode }: UserFile): Promise<void> {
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

/** Turns the failure of a system call into a `DowseError`. */
export async function explained<T>(verb: string, path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!errnoOf(error)) throw error;
    const remedy =
      errnoOf(error) === "ENOENT" ? "restore the file that it links to" : "check its permissions and the disk";
    throw new DowseError("storage", `cannot ${verb} ${path}: ${reasonOf(error)}; ${remedy}`, {
      cause: error,
    });
  }
}
