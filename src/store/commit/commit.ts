import type { Task } from "../../base/pool/task.ts";
import { LOCAL_WORK_BYTES, withBuilders } from "../build/builders.ts";
import { BUILDER_BYTES, newFileName, writeSegments } from "../build/segment-series.ts";
import { type Directory, DiskDirectory, storing } from "../files/directory.ts";
import type { StoredFile } from "../files/stored-file.ts";
import { readRowHashes, type StorableRows } from "../row-table.ts";
import { HASH_WIDTH } from "../segment/hashes.ts";
import { Segment } from "../segment/segment.ts";
import { locate } from "../snapshot/placement.ts";
import { textOf } from "../text/read-batch-builder.ts";
import { type Manifest, readListed, replaceManifest } from "./manifest.ts";

// Merging is indexing again, from the stored text: so there is one way in which a segment comes to be.

interface ContentCopy {
  readonly files: readonly StoredFile[];
  /** Pairs of a position in `files` and a content of that segment. */
  readonly contents: readonly number[];
}

/** Writes contents to new segments, and returns their names. */
function copyContents({ files, contents }: ContentCopy, directory: Directory): Promise<string[]> {
  const segments = files.map((file) => new Segment(file.path, file));
  return writeSegments(directory, BUILDER_BYTES, (sink) => {
    for (let i = 0; i < contents.length; i += 2) {
      const [segment, content] = [segments[contents[i]], contents[i + 1]];
      const hash = Buffer.copyBytesFrom(segment.contents.contentHashes, content * HASH_WIDTH, HASH_WIDTH);
      sink.add(hash, textOf(segment, content));
    }
  });
}

export const copyContentsTask: Task<{ copy: ContentCopy; directory: string }, string[]> = {
  name: "copy contents",
  run: ({ copy, directory }) => storing(directory, () => copyContents(copy, new DiskDirectory(directory))),
};

interface SegmentUse {
  readonly bytes: number;
  readonly liveBytes: number;
  /** False if it is only in memory, or its file has been removed. */
  readonly isOnDisk: boolean;
}

/** Merging larger ones would soon fill a builder's memory, and give as many segments again. */
const LARGE_BYTES = 128 << 20;
/** Every query visits every segment. */
const MAX_SMALL_SEGMENTS = 8;
/** Rewriting this much is too quick to be put off. */
const TINY_BYTES = 256 << 10;
const MIN_LIVE_SHARE = 0.6;

/**
 * Which segments to rewrite together. A small one joins when the others weigh half as much, so that the sizes that remain
 * grow geometrically: there are few of them, and each byte is rewritten a logarithmic number of times.
 */
function chooseMerge<T extends SegmentUse>(segments: readonly T[]): T[] {
  const chosen = segments.filter(({ isOnDisk, liveBytes, bytes }) => !isOnDisk || liveBytes < MIN_LIVE_SHARE * bytes);
  const small = segments
    .filter((segment) => !chosen.includes(segment) && segment.liveBytes < LARGE_BYTES)
    .sort((a, b) => a.liveBytes - b.liveBytes);
  let bytes = chosen.reduce((sum, { liveBytes }) => sum + liveBytes, 0);
  for (const [i, segment] of small.entries()) {
    const isCrowded = small.length - i > MAX_SMALL_SEGMENTS;
    if (!isCrowded && (bytes === 0 || segment.liveBytes > 2 * bytes + TINY_BYTES)) break;
    chosen.push(segment);
    bytes += segment.liveBytes;
  }
  return chosen;
}

/** By key, the new rows of some repositories. Undefined takes one out. */
export type RowChanges = ReadonlyMap<string, StorableRows | undefined>;

/** The contents that these tables name, each once and in their order, as pairs of a segment's position and a content. */
function liveContents(tables: readonly Uint32Array[], segments: readonly Segment[]): number[] {
  const seen = segments.map(({ facts }) => new Uint8Array(facts.contents));
  const live: number[] = [];
  for (const hashes of tables) {
    const { segmentOf, contentOf } = locate(hashes, segments);
    for (let part = 0; part < segmentOf.length; part++) {
      const [segment, content] = [segmentOf[part], contentOf[part]];
      if (segment < 0 || seen[segment][content]) continue;
      seen[segment][content] = 1;
      live.push(segment, content);
    }
  }
  return live;
}

async function rewrite(
  copy: ContentCopy,
  bytes: number,
  directory: Directory,
  signal?: AbortSignal,
): Promise<string[]> {
  if (bytes <= LOCAL_WORK_BYTES) return copyContents(copy, directory);
  return withBuilders((pool) => pool.run(copyContentsTask, { copy, directory: directory.path }, signal));
}

/** Segments on disk that hold these contents: the given ones, less the unused, and with some merged into new ones. */
async function segmentsFor(
  live: readonly number[],
  segments: readonly Segment[],
  directory: Directory,
  signal?: AbortSignal,
): Promise<string[]> {
  const liveBytes = segments.map(() => 0);
  for (let i = 0; i < live.length; i += 2)
    liveBytes[live[i]] += segments[live[i]].contents.contentSizes[live[i + 1]] + 1;
  const onDisk = new Set(await directory.list());
  const used = segments
    .map(({ name, facts }, position) => {
      const use: SegmentUse = { bytes: facts.textBytes, liveBytes: liveBytes[position], isOnDisk: onDisk.has(name) };
      return { ...use, name, position };
    })
    .filter((use) => use.liveBytes > 0);
  const merged = chooseMerge(used);
  const kept = used.filter((use) => !merged.includes(use)).map(({ name }) => name);
  if (merged.length === 0) return kept;
  const numbers = segments.map((_, position) => merged.findIndex((use) => use.position === position));
  const contents: number[] = [];
  for (let i = 0; i < live.length; i += 2) if (numbers[live[i]] >= 0) contents.push(numbers[live[i]], live[i + 1]);
  const copy = { files: merged.map(({ position }) => segments[position].file), contents };
  const bytes = merged.reduce((sum, use) => sum + use.liveBytes, 0);
  return [...kept, ...(await rewrite(copy, bytes, directory, signal))];
}

/**
 * Stores rows, with all their text, in place of what `manifest` has for their repositories. `segments` are the manifest's,
 * and then any others that hold that text. Needs the lock.
 */
export async function commit(
  directory: Directory,
  manifest: Manifest,
  changes: RowChanges,
  segments: readonly Segment[],
  signal?: AbortSignal,
): Promise<void> {
  const repositories = manifest.repositories.filter(({ key }) => !changes.has(key));
  const tables = [
    ...[...changes.values()].flatMap((rows) => (rows ? [rows.hashes] : [])),
    ...repositories.map(({ rows }) => readListed(directory, rows, readRowHashes)),
  ];
  const names = await segmentsFor(liveContents(tables, segments), segments, directory, signal);
  for (const [key, table] of changes) {
    if (!table) continue;
    const rows = newFileName("rows");
    table.write(directory.create(rows));
    repositories.push({ key, rows, committedAt: Date.now() });
  }
  await replaceManifest(directory, manifest, { segments: names, repositories });
}
