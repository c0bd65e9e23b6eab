import { closeSync, fstatSync, openSync, writeFileSync } from "node:fs";
import { open, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { DowseError, errnoOf, reasonOf } from "../../base/errors.ts";
import { onceReleased } from "../../base/platform.ts";
import { nativePath } from "../../text/paths.ts";
import type { StoredFile } from "./stored-file.ts";

/** A file that is being written. */
export interface Sink {
  /** The bytes may be reused afterwards. */
  write(bytes: Uint8Array): void;
  close(): void;
}

/** All that an index does to the disk, so that a test can fail each step in turn. */
export interface Directory {
  readonly path: string;
  create(name: string): Sink;
  /** Undefined if there is no such file. */
  open(name: string): StoredFile | undefined;
  list(): Promise<string[]>;
  rename(from: string, to: string): Promise<void>;
  remove(name: string): Promise<void>;
  syncFile(name: string): Promise<void>;
  syncDirectory(): Promise<void>;
  /** Runs `write` once no other writer, in any process, is at work. */
  exclusively<T>(write: () => Promise<T>, waiting: LockOptions): Promise<T>;
}

export interface LockOptions {
  readonly signal?: AbortSignal;
  /** Called once if the wait is long enough to be noticed. */
  readonly onWait?: () => void;
  /** Throws `LockHeld` instead of waiting. */
  readonly ifFree?: boolean;
}

export class LockHeld extends Error {}

export const LOCK_FILE = "lock";

async function sync(path: string, flags: string): Promise<void> {
  const handle = await open(nativePath(path), flags);
  await handle.sync().finally(() => handle.close());
}

export async function syncDirectory(path: string): Promise<void> {
  // Windows cannot open a directory, and journals its names by itself.
  if (process.platform !== "win32") await sync(path, "r");
}

export class DiskDirectory implements Directory {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  create(name: string): Sink {
    const fd = openSync(join(this.path, name), "w", 0o600);
    return { write: (bytes) => writeFileSync(fd, bytes), close: () => closeSync(fd) };
  }

  open(name: string): StoredFile | undefined {
    const path = join(this.path, name);
    try {
      const fd = openSync(path, "r");
      return { path, size: fstatSync(fd).size, data: fd };
    } catch (error) {
      if (errnoOf(error) === "ENOENT") return undefined;
      throw error;
    }
  }

  list(): Promise<string[]> {
    return readdir(this.path);
  }

  rename(from: string, to: string): Promise<void> {
    return onceReleased(() => rename(join(this.path, from), join(this.path, to)));
  }

  remove(name: string): Promise<void> {
    return rm(join(this.path, name), { force: true });
  }

  syncFile(name: string): Promise<void> {
    return sync(join(this.path, name), "r+");
  }

  syncDirectory(): Promise<void> {
    return syncDirectory(this.path);
  }

  async exclusively<T>(write: () => Promise<T>, waiting: LockOptions): Promise<T> {
    const { tryLock, waitForLock } = await import("./lock.ts");
    const path = join(this.path, LOCK_FILE);
    const release = waiting.ifFree ? tryLock(path) : await waitForLock(path, waiting);
    if (!release) throw new LockHeld(`another dowse is writing to ${this.path}`);
    return write().finally(release);
  }
}

/** A file that never reaches the disk. */
export class MemoryFile implements Sink {
  readonly #pieces: Buffer[] = [];

  write(bytes: Uint8Array): void {
    this.#pieces.push(Buffer.from(bytes));
  }

  close(): void {}

  open(path: string): StoredFile {
    const bytes = Buffer.concat(this.#pieces);
    // Shared, so that sending it to a worker copies nothing.
    const data = new Uint8Array(new SharedArrayBuffer(bytes.length));
    data.set(bytes);
    return { path, size: data.length, data };
  }
}

/** Runs work on an index's directory, and turns a failed system call into an error that says what to do. */
export async function storing<T>(directory: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const errno = errnoOf(error);
    if (!errno) throw error;
    const remedy = errno === "ENOSPC" || errno === "EDQUOT" ? "free some space" : "make it writable";
    const message = `cannot store the index in ${directory}: ${reasonOf(error)}; ${remedy}, or set DOWSE_HOME to another directory`;
    throw new DowseError("storage", message, { cause: error });
  }
}
