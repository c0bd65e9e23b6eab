import type { Sink } from "./directory.ts";
import type { StoredFile } from "./stored-file.ts";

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
