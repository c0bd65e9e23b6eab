// An editor's buffers, laid over a corpus. Each takes the row of the file at its path, or gets a new row, so every operation
// reads it as it would a saved file. When it is first searched it is indexed, as a segment that exists only in memory.

import { LRUCache } from "lru-cache";
import type { Pool } from "../base/pool/pool.ts";
import type { Corpus, Outlines } from "../model/corpus.ts";
import type { Analysis } from "../model/definitions.ts";
import { type Listing, NOT_WALKED, STAMP_WIDTH } from "../model/listing.ts";
import type { Repository, RepositoryTable } from "../model/repositories.ts";
import type { Passages, Scope, Snapshot } from "../model/store.ts";
import { LF } from "../regex/char-set.ts";
import { segmentsInMemory } from "../store/build/segment-series.ts";
import { hashOf, joinHashes } from "../store/segment/hashes.ts";
import type { Segment } from "../store/segment/segment.ts";
import { SegmentSnapshot } from "../store/snapshot/segment-snapshot.ts";
import { outlineText } from "../syntax/outline-text.ts";
import { countWhile } from "../text/binary-search.ts";
import { comparePaths, rangeOfPath } from "../text/paths.ts";
import { directoryRepository } from "./directories/directory-corpus.ts";
import { rowAt } from "./rows.ts";
import { masked, within } from "./scopes.ts";
import { joinListings, joinOutlines, joinRows, type RowSpan, spanAt, UnitedSnapshot } from "./union.ts";

/** One version of a buffer. It never changes, so its segments are kept for as long as it lives. */
export interface EditorBuffer {
  /** UTF-8 without a byte order mark or NULs. */
  readonly bytes: Buffer;
  /** Undefined if its language has no definitions. */
  analysis(): Promise<Analysis | undefined>;
}

/** The two parts of the overlaid corpus. */
const [SAVED, BUFFERS] = [0, 1];
/** An editor's requests alternate between a few sets of new files, as a document outside the directory comes and goes. */
const KEPT_PATH_LISTS = 4;

interface PlacedBuffer {
  readonly path: string;
  readonly buffer: EditorBuffer;
  /** The saved row that it replaces, or if it is new, the one that it goes before. */
  readonly savedRow: number;
  readonly isNew: boolean;
}

function place(corpus: Corpus, buffers: ReadonlyMap<string, EditorBuffer>): PlacedBuffer[] {
  return Array.from(buffers, ([relative, buffer]) => {
    const path = corpus.prefix + relative;
    const row = rowAt(corpus, path);
    return { path, buffer, savedRow: row < 0 ? rangeOfPath(corpus.listing.paths, path).start : row, isNew: row < 0 };
  }).sort((a, b) => comparePaths(a.path, b.path));
}

function spansOf(placed: readonly PlacedBuffer[], savedCount: number): RowSpan[] {
  const spans: RowSpan[] = [];
  let [start, shift] = [0, 0];
  for (const [i, { savedRow, isNew }] of placed.entries()) {
    if (start < savedRow) spans.push({ part: SAVED, start, end: savedRow, shift });
    spans.push({ part: BUFFERS, start: i, end: i + 1, shift: savedRow + shift - i });
    [start, shift] = isNew ? [savedRow, shift + 1] : [savedRow + 1, shift];
  }
  return [...spans, { part: SAVED, start, end: savedCount, shift }];
}

const pathListsBySaved = new WeakMap<readonly string[], LRUCache<string, readonly string[]>>();

/** The same new files give the very same list, because searching keeps its tables of paths by that list's identity. */
function pathsWith(saved: readonly string[], added: readonly PlacedBuffer[]): readonly string[] {
  if (added.length === 0) return saved;
  const lists = pathListsBySaved.get(saved) ?? new LRUCache<string, readonly string[]>({ max: KEPT_PATH_LISTS });
  pathListsBySaved.set(saved, lists);
  const key = JSON.stringify(added.map(({ path }) => path));
  const paths = lists.get(key) ?? added.reduceRight((all, one) => all.toSpliced(one.savedRow, 0, one.path), saved);
  lists.set(key, paths);
  return paths;
}

/** The text or the outline of a buffer. */
interface BufferText {
  readonly bytes: Buffer;
  /** Where each line starts, and then where the last one ends. That is past `bytes` if it lacks its line end. */
  readonly starts: readonly number[];
  /** It has no hash and no segment if it is empty. */
  index?: Promise<{ readonly hashes: readonly Buffer[]; readonly segments: readonly Segment[] }>;
}

/** Gives some text that follows from a buffer, and makes it only the first time. */
function oncePerBuffer(bytesOf: (buffer: EditorBuffer) => Promise<Buffer | undefined>) {
  const texts = new WeakMap<EditorBuffer, Promise<BufferText>>();
  const withLines = (bytes: Buffer = Buffer.alloc(0)): BufferText => {
    const starts = [0];
    for (let at = 0; at < bytes.length; starts.push(at)) at = bytes.indexOf(LF, at) + 1 || bytes.length + 1;
    return { bytes, starts };
  };
  return (buffer: EditorBuffer): Promise<BufferText> => {
    const text = texts.get(buffer) ?? bytesOf(buffer).then(withLines);
    texts.set(buffer, text);
    return text;
  };
}

const textOf = oncePerBuffer(async ({ bytes }) => bytes);
const outlineOf = oncePerBuffer((buffer) => buffer.analysis().then((analysis) => analysis && outlineText(analysis)));

async function indexOf({ bytes }: BufferText): NonNullable<BufferText["index"]> {
  if (bytes.length === 0) return { hashes: [], segments: [] };
  const hash = hashOf(bytes);
  return { hashes: [hash], segments: await segmentsInMemory((contents) => contents.add(hash, bytes)) };
}

/** The buffers by themselves. They count as changed just now. */
function listingOf(placed: readonly PlacedBuffer[]): Listing {
  const stamps = new Float64Array(placed.length * STAMP_WIDTH);
  const now = Date.now();
  for (const [i, { buffer }] of placed.entries()) stamps.set([buffer.bytes.length, now], i * STAMP_WIDTH);
  const [paths, skippedByWalk] = [placed.map(({ path }) => path), new Uint8Array(placed.length)];
  return { ...NOT_WALKED, paths, stamps, skippedByWalk, localOnly: [], omissions: [] };
}

/** Segments in memory hold no file open, so the snapshot need not be released. */
async function indexedSnapshotOf(listing: Listing, texts: readonly BufferText[], pool: Pool): Promise<Snapshot> {
  const [hashes, segments]: [Buffer[], Segment[]] = [[], []];
  const partBounds = new Uint32Array(texts.length + 1);
  // One at a time, so that they all reuse one builder's memory.
  for (const [i, text] of texts.entries()) {
    text.index ??= indexOf(text);
    const index = await text.index;
    segments.push(...index.segments);
    partBounds[i + 1] = hashes.push(...index.hashes);
  }
  const table = { listing, kinds: new Uint8Array(texts.length), partBounds, hashes: joinHashes(hashes), unread: [] };
  return new SegmentSnapshot(table, segments, pool);
}

/** Lines of one row, copied straight from its text. Those past its end are left out. */
function passagesOf({ bytes, starts }: BufferText, row: number, ranges: Uint32Array): Passages {
  const startOf = (line: number): number => starts[Math.min(line, starts.length) - 1];
  const lines = ranges.filter((line, i) => i % 2 === 0 && line < starts.length);
  const bounds = new Uint32Array(lines.length + 1);
  for (const [i, line] of lines.entries()) bounds[i + 1] = bounds[i] + startOf(ranges[2 * i + 1]) - startOf(line);
  const copy = Buffer.allocUnsafe(bounds[lines.length]).fill(LF);
  for (const [i, line] of lines.entries()) bytes.copy(copy, bounds[i], startOf(line), startOf(ranges[2 * i + 1]));
  return { bytes: copy, bounds, rows: lines.map(() => row), lines, offsets: Float64Array.from(lines, startOf) };
}

/** It indexes only to search, because that takes longer than parsing, and most requests after an edit only read some lines. */
async function snapshotOf(placed: readonly PlacedBuffer[], textOfBuffer: typeof textOf, pool: Pool): Promise<Snapshot> {
  const texts = await Promise.all(placed.map(({ buffer }) => textOfBuffer(buffer)));
  let indexing: Promise<Snapshot> | undefined;
  const indexed = (): Promise<Snapshot> => (indexing ??= indexedSnapshotOf(listingOf(placed), texts, pool));
  return {
    rows: {
      paths: placed.map(({ path }) => path),
      kinds: new Uint8Array(placed.length),
      omissions: [],
      size: (row) => texts[row].bytes.length,
      lineCount: (row) => texts[row].starts.length - 1,
    },
    words: async (...args) => (await indexed()).words(...args),
    completions: async (...args) => (await indexed()).completions(...args),
    candidates: async (...args) => (await indexed()).candidates(...args),
    async *read(lines, options) {
      if (options?.matching) return yield* (await indexed()).read(lines, options);
      const { rows, bounds, ranges } = lines;
      for (const [i, row] of rows.entries()) {
        const passages = passagesOf(texts[row], row, ranges.subarray(bounds[i], bounds[i + 1]));
        if (passages.rows.length > 0) yield passages;
      }
    },
  };
}

/** A scope of the saved rows as one of the overlaid rows, with the new rows in it. */
function widened(scope: Scope, added: readonly PlacedBuffer[], size: number): Scope {
  const { start, end, mask } = scope;
  if (!mask && added.every(({ savedRow }) => start <= savedRow && savedRow <= end))
    return { start, end: end + added.length };
  const saved = within(scope, new Uint8Array(size - added.length).fill(1));
  const all = new Uint8Array(size).fill(1);
  for (let i = 0, from = 0; i <= added.length; i++) {
    const to = added[i]?.savedRow ?? saved.length;
    all.set(saved.subarray(from, to), from + i);
    from = to;
  }
  return masked({ start: 0, end: size }, all);
}

/** The repositories with their new rows. A buffer that lies in none of them is a repository of its own, without a name. */
function repositoriesWith(corpus: Corpus, added: readonly PlacedBuffer[], paths: readonly string[]): Repository[] {
  const strays = new Set(added);
  const moved = corpus.repositories.map((repository): Repository => {
    const top = repository.lead + corpus.prefix;
    const own = added.filter(({ path }) => path.startsWith(top));
    for (const one of own) strays.delete(one);
    if (own.length > 0) return { ...repository, ...rangeOfPath(paths, top.slice(0, -1)) };
    const shift = added.filter(({ savedRow }) => savedRow <= repository.start).length;
    return { ...repository, start: repository.start + shift, end: repository.end + shift };
  });
  const unnamed = Array.from(strays, (one) => {
    const start = one.savedRow + added.indexOf(one);
    return directoryRepository("", "", "", { start, end: start + 1 });
  });
  const hasNoRows = ({ start, end }: Repository): number => Number(start === end);
  return [...moved, ...unnamed].sort((a, b) => hasNoRows(a) - hasNoRows(b) || (hasNoRows(a) ? 0 : a.start - b.start));
}

/** A buffer has no commit. It is on the branches of the row that it replaces, or else on the default branch. */
function repositoryTableOf(
  corpus: Corpus,
  placed: readonly PlacedBuffer[],
  spans: readonly RowSpan[],
  paths: readonly string[],
): RepositoryTable & Pick<Corpus, "scope"> {
  const added = placed.filter(({ isNew }) => isNew);
  const lastCommitOf: Corpus["lastCommitOf"] = (row) => {
    const { part, shift } = spanAt(spans, row);
    return part === SAVED ? corpus.lastCommitOf(row - shift) : undefined;
  };
  if (added.length === 0) return { ...corpus, lastCommitOf };
  const repositories = repositoriesWith(corpus, added, paths);
  const withRows = repositories.filter(({ start, end }) => start < end);
  const repositoryOf = (row: number): Repository =>
    withRows[countWhile(withRows.length, (i) => withRows[i].end <= row)];
  return {
    scope: widened(corpus.scope, added, paths.length),
    everyRef: widened(corpus.everyRef, added, paths.length),
    repositories,
    repositoryOf,
    lastCommitOf,
    refsOf(row) {
      const { part, shift } = spanAt(spans, row);
      if (part === SAVED) return corpus.refsOf(row - shift);
      const { isNew, savedRow } = placed[row - shift];
      return isNew ? repositoryOf(row).refs.slice(0, 1) : corpus.refsOf(savedRow);
    },
  };
}

/**
 * The corpus in which each buffer stands in for the file at its path. Paths are as answers show them, and need not be those
 * of any file. It is valid while `corpus` is held.
 */
export async function overlay(corpus: Corpus, buffers: ReadonlyMap<string, EditorBuffer>, pool: Pool): Promise<Corpus> {
  const { listing, snapshot } = corpus;
  const placed = place(corpus, buffers);
  const spans = spansOf(placed, listing.paths.length);
  const added = placed.filter(({ isNew }) => isNew);
  const paths = pathsWith(listing.paths, added);
  const texts = await snapshotOf(placed, textOf, pool);
  const omissions = snapshot.rows.omissions.filter(({ path }) => !texts.rows.paths.includes(path));
  const rows = joinRows({ paths, spans }, [snapshot.rows, texts.rows], omissions);
  let outlined: Promise<Outlines> | undefined;
  const outlines = (): Promise<Outlines> =>
    (outlined ??= snapshotOf(placed, outlineOf, pool).then((snapshot) => ({ snapshot, pending: undefined })));
  return {
    ...corpus,
    ...repositoryTableOf(corpus, placed, spans, paths),
    snapshot: new UnitedSnapshot(rows, [snapshot, texts], spans),
    listing: joinListings({ paths, spans }, [listing, listingOf(placed)], listing),
    outlines: (wanted) => joinOutlines({ paths, spans }, [corpus, { outlines }], wanted),
  };
}
