import { type BigIntStats, closeSync, constants, fstatSync, openSync, readFileSync } from "node:fs";
import { nativePath } from "../../../text/paths.ts";
import { MAX_FILE_BYTES } from "../edits/passes.ts";
import { Refusal } from "../edits/refusal.ts";

export interface DiskFile {
  readonly bytes: Buffer;
  /** In big integers, since inode numbers outgrow a double. */
  readonly stats: BigIntStats;
}

/** Reads a regular file, and nothing that a link leads to. `more` reads what else is wanted of it. */
export function readDiskFile<More extends object>(path: string, more?: (fd: number) => More): DiskFile & More {
  const fd = openSync(nativePath(path), constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(fd, { bigint: true });
    if (!stats.isFile()) throw new Refusal("it is no longer a regular file");
    if (stats.size > MAX_FILE_BYTES) throw new Refusal(`it is larger than ${MAX_FILE_BYTES >> 20} MiB`);
    return { bytes: readFileSync(fd), stats, ...(more?.(fd) as More) };
  } finally {
    closeSync(fd);
  }
}
