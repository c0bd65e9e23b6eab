import { readFileSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { explained, replaceFile } from "../../engine/user-files/file.ts";
import { waitForLock } from "../../index/files/lock.ts";
import { DowseError, reasonOf } from "../../model/errors.ts";

const VERSION = 1;
/** The coarsest clock of a file system. Within it, a second change could leave a file's times as they are. */
const TICK_MS = 20;

/** Differs whenever the file may have changed. */
export function stampOf(path: string): string {
  let stats: Stats | undefined;
  try {
    stats = statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    // Reading the file then tells why.
    return reasonOf(error);
  }
  if (!stats) return "";
  const tick = stats.ctimeMs % 1000 === 0 ? 2000 : TICK_MS;
  const unsettled = Math.abs(Date.now() - stats.ctimeMs) < tick ? performance.now() : 0;
  return `${stats.ino} ${stats.size} ${stats.ctimeMs} ${unsettled}`;
}

/** A JSON file in DOWSE_HOME/access of `version` and some lists, which servers and commands share. */
export class Stored<Data extends Record<keyof Data, readonly unknown[]>> {
  readonly path: string;
  readonly #empty: Data;
  #last: { readonly stamp: string; readonly data: Data } | undefined;

  constructor(home: string, name: string, empty: Data) {
    this.path = join(home, "access", name);
    this.#empty = empty;
  }

  /** As it is on disk now. The same object until the file changes. */
  read(): Data {
    try {
      const stamp = stampOf(this.path);
      if (stamp !== this.#last?.stamp) this.#last = { stamp, data: stamp ? this.#parse() : this.#empty };
      return this.#last.data;
    } catch (error) {
      const remedy = "check its permissions, restore it from a backup, or upgrade dowse";
      throw new DowseError("storage", `cannot read ${this.path}: ${reasonOf(error)}; ${remedy}`, { cause: error });
    }
  }

  update(change: (data: Data) => Data): Promise<Data> {
    return explained("write", this.path, async () => {
      const release = await waitForLock(`${this.path}.lock`, {});
      try {
        const data = change(this.read());
        await replaceFile({ path: this.path, text: JSON.stringify({ version: VERSION, ...data }), mode: 0o600 });
        return data;
      } finally {
        release();
      }
    });
  }

  #parse(): Data {
    const { version, ...data } = JSON.parse(readFileSync(this.path, "utf8"));
    if (version === VERSION && Object.keys(this.#empty).every((key) => Array.isArray(data[key]))) return data;
    throw new Error(version > VERSION ? "a later dowse wrote it" : "it is damaged");
  }
}
