import { DowseError } from "../../base/errors.ts";
import type { CallOptions } from "../../model/corpus.ts";
import { FileKind } from "../../model/store.ts";
import { buildOnAllCores, buildTask, LOCAL_WORK_BYTES } from "../build/builders.ts";
import type { ContentTarget } from "../build/content-collector.ts";
import { blobNameOf, readFromGit } from "../build/read-blobs.ts";
import { FILE_WEIGHT, readFiles } from "../build/read-files.ts";
import { segmentsInMemory } from "../build/segment-series.ts";
import { openSegments } from "../commit/manifest.ts";
import type { Directory } from "../files/directory.ts";
import type { FileContents } from "../row-table.ts";
import { HASH_WIDTH, HashIndex, joinHashes } from "../segment/hashes.ts";
import type { Segment } from "../segment/segment.ts";
import type { TextRef } from "./repository-rows.ts";

/** Where files are read from: a clone, by the ids of blobs, or a directory, by paths. */
export interface FileOrigin {
  readonly kind: "clone" | "directory";
  readonly path: string;
}

/** Files of one place, their names joined by NUL. */
interface Run {
  readonly place: FileOrigin;
  readonly names: string;
}

/** What a run's files hold, or why its clone cannot be read. */
type RunResult = FileContents | string;

async function readRuns(runs: readonly Run[], destination: ContentTarget): Promise<RunResult[]> {
  const results: RunResult[] = [];
  for (const { place, names } of runs) {
    const read = place.kind === "clone" ? readFromGit : readFiles;
    try {
      results.push(await read(place.path, names.split("\0"), destination));
    } catch (error) {
      // One bad clone stops no other. A failure to write the index is a system call's, and stops all.
      if (!(error instanceof DowseError)) throw error;
      results.push(error.message);
    }
  }
  return results;
}

export const readRepositoriesTask = buildTask<readonly Uint32Array[], readonly Run[], RunResult[]>(
  "read repositories",
  (known, contents, onRead) => {
    const destination = { known: known.map((hashes) => new HashIndex(hashes)), contents, onRead };
    return (runs) => readRuns(runs, destination);
  },
);

/** The files that a sync has to read, of any number of repositories. A blob is read once, and not at all if it is stored. */
export class ReadingList {
  /** Those that were stored, and then those that `read` made. It holds them all, for its owner to release. */
  readonly segments: Segment[];
  readonly #directory: Directory;
  readonly #wanted: {
    readonly place: FileOrigin;
    readonly name: string;
    readonly size: number;
    readonly text: TextRef;
  }[] = [];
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
    if (sizes.reduce((sum, size) => sum + size + FILE_WEIGHT, 0) <= LOCAL_WORK_BYTES) {
      const [runs, known] = [this.#runs(0, sizes.length), this.segments.map(({ byHash }) => byHash)];
      const added = await segmentsInMemory(async (contents) =>
        this.#fill(runs, await readRuns(runs, { known, contents })),
      );
      this.segments.push(...added);
      return;
    }
    const batches: Run[][] = [];
    const batchOf = (start: number, end: number): Run[] => batches[batches.push(this.#runs(start, end)) - 1];
    const common = this.segments.map(({ contents }) => contents.contentHashes);
    const work = { common, sizes, itemWeight: FILE_WEIGHT, bytesPerThread: 16 << 20, batchOf };
    const { segments, results } = await buildOnAllCores(readRepositoriesTask, work, this.#directory.path, options);
    this.#fill(batches.flat(), results.flat());
    this.segments.push(...openSegments(this.#directory, segments, []));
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

  #runs(start: number, end: number): Run[] {
    const runs: Run[] = [];
    for (let first = start, next = start; first < end; first = next) {
      const { place } = this.#wanted[first];
      while (next < end && this.#wanted[next].place === place) next++;
      runs.push({
        place,
        names: this.#wanted
          .slice(first, next)
          .map(({ name }) => name)
          .join("\0"),
      });
    }
    return runs;
  }

  #fill(runs: readonly Run[], results: readonly RunResult[]): void {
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
