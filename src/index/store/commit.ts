import { type Copy, copyContents, copyContentsTask } from "../build/copy-contents.ts";
import { LOCAL_WORK_BYTES, withBuilders } from "../build/index-files.ts";
import { newFileName } from "../build/segment-series.ts";
import type { Directory } from "../files/directory.ts";
import { type RowTable, readRowHashes, writeRowTable } from "../row-table.ts";
import type { Segment } from "../segment/segment.ts";
import { locate } from "../snapshot/placement.ts";
import { type Manifest, readListed, replaceManifest } from "./manifest.ts";
import { chooseMerge, type SegmentUse } from "./merge-policy.ts";

export interface Change {
  readonly key: string;
  /** Undefined takes the repository out. */
  readonly table: RowTable | undefined;
  /** The manifest's segments, and then any others that hold the table's text. */
  readonly segments: readonly Segment[];
}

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

async function rewrite(copy: Copy, bytes: number, directory: Directory, signal?: AbortSignal): Promise<string[]> {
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

/** Stores one repository's rows, with all their text, in place of what `manifest` has for it. Needs the lock. */
export async function commit(
  directory: Directory,
  manifest: Manifest,
  { key, table, segments }: Change,
  signal?: AbortSignal,
): Promise<void> {
  const repositories = manifest.repositories.filter((other) => other.key !== key);
  const tables = repositories.map(({ rows }) => readListed(directory, rows, readRowHashes));
  const live = liveContents(table ? [table.hashes, ...tables] : tables, segments);
  const names = await segmentsFor(live, segments, directory, signal);
  if (table) {
    const rows = newFileName("rows");
    writeRowTable(directory.create(rows), table);
    repositories.push({ key, rows, committedAt: Date.now() });
  }
  await replaceManifest(directory, manifest, { segments: names, repositories });
}
