import type { CallOptions } from "../../model/corpus.ts";
import { FileKind } from "../../model/store.ts";
import type { FileOrigin, FileRun, RunResult } from "../build/read-files.ts";
import { blobNameOf, indexFiles, needThreads, readRuns } from "../build/read-files.ts";
import { segmentsInMemory } from "../build/segment-series.ts";
import type { Directory } from "../files/directory.ts";
import { HASH_WIDTH, joinHashes } from "../segment/hashes.ts";
import type { Segment } from "../segment/segment.ts";
import type { TextRef } from "./repository-rows.ts";

interface WantedFile {
  readonly place: FileOrigin;
  readonly name: string;
  readonly size: number;
  readonly text: TextRef;
}

/** The files that a sync has to read, of any number of repositories. A blob is read once, and not at all if it is stored. */
export class ReadingList {
  /** Those that were stored, and then those that `read` made. It holds them all, for its owner to release. */
  readonly segments: Segment[];
  readonly #directory: Directory;
  readonly #wanted: WantedFile[] = [];
  readonly #byBlob = new Map<string, TextRef>();

  constructor(directory: Directory, stored: readonly Segment[]) {
    this.#directory = directory;
    this.segments = stored.map((segment) => segment.hold());
  }

  file(place: FileOrigin, name: string, size: number): TextRef {
    const text: TextRef = { source: undefined, index: 0 };
    this.#wanted.push({ place, name, size, text });
    return text;
  }

  blob(place: FileOrigin, id: string, path: string, size: number): TextRef {
    const name = blobNameOf(id, path);
    const text = this.#byBlob.get(name) ?? this.#stored(id) ?? this.file(place, name, size);
    this.#byBlob.set(name, text);
    return text;
  }

  /** Fills in every `TextRef`, or gives it only a reason if its clone fails. */
  async read(options: CallOptions): Promise<void> {
    const sizes = this.#wanted.map(({ size }) => size);
    if (!needThreads(sizes)) {
      const [runs, known] = [this.#runs(0, sizes.length), this.segments.map(({ byHash }) => byHash)];
      const added = await segmentsInMemory(async (contents) =>
        this.#fill(runs, await readRuns(runs, { known, contents })),
      );
      this.segments.push(...added);
      return;
    }
    const batches: FileRun[][] = [];
    const batchOf = (start: number, end: number): FileRun[] => batches[batches.push(this.#runs(start, end)) - 1];
    const { added, results } = await indexFiles({ sizes, batchOf }, this.segments, this.#directory, options);
    this.segments.push(...added);
    this.#fill(batches.flat(), results);
  }

  /** A content has the name that git gives the same bytes, so a small text file is known by its blob's id. */
  #stored(id: string): TextRef | undefined {
    if (this.segments.length === 0 || id.length !== 8 * HASH_WIDTH) return undefined;
    const hashes = joinHashes([Buffer.from(id, "hex")]);
    if (this.segments.every(({ byHash }) => byHash.find(hashes, 0) < 0)) return undefined;
    return {
      source: { kinds: Uint8Array.of(FileKind.text), partBounds: Uint32Array.of(0, 1), hashes, unread: [] },
      index: 0,
    };
  }

  #runs(start: number, end: number): FileRun[] {
    const runs: FileRun[] = [];
    for (let first = start, next = start; first < end; first = next) {
      const { place } = this.#wanted[first];
      while (next < end && this.#wanted[next].place === place) next++;
      const names = this.#wanted.slice(first, next).map(({ name }) => name);
      runs.push({ place, names: names.join("\0") });
    }
    return runs;
  }

  #fill(runs: readonly FileRun[], results: readonly RunResult[]): void {
    let next = 0;
    for (const [i, result] of results.entries()) {
      const reasons = new Map(
        typeof result === "string" ? [] : result.unread.map(({ path, reason }) => [path, reason]),
      );
      for (const [index, name] of runs[i].names.split("\0").entries()) {
        const filled =
          typeof result === "string" ? { reason: result } : { source: result, index, reason: reasons.get(name) };
        Object.assign(this.#wanted[next++].text, filled);
      }
    }
  }
}
