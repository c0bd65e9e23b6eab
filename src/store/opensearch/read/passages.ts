// From lines of rows to the pages that hold them, and from those to passages.

import type { Lines, Passages, ReadOptions } from "../../../model/store.ts";
import { matchingPassages } from "../../../regex/lines.ts";
import { compileMatcher } from "../../../regex/matcher.ts";
import { lastAtMost } from "../../../text/binary-search.ts";
import { LineRangeCursor } from "../../snapshot/line-range-cursor.ts";
import type { Placement } from "../../snapshot/placement.ts";
import type { LineRange } from "../../text/read-batch.ts";
import { PAGE_BYTES, type Pack, pageId } from "../format/blobs.ts";
import type { BlobReader } from "./blob-reader.ts";

/** A reader may want only the first lines, so batches start small. */
const BATCH_PAGES = { first: 32, most: 256 };
const LINE_END = 0x0a;

interface Batch {
  readonly ranges: LineRange<Pack>[];
  readonly pages: Set<string>;
}

/** The page in which the line before this one ends. */
const pageBefore = ({ pageLines }: Pack, line: number): number => Math.max(0, lastAtMost(pageLines, line - 1));

/** A range lies within one part of a file, which bounds its size. */
function* batchesOf(cursor: LineRangeCursor<Pack>): Generator<Batch> {
  let [batch, most]: [Batch, number] = [{ ranges: [], pages: new Set() }, BATCH_PAGES.first];
  while (cursor.advance()) {
    const { segment: pack, from, to } = cursor.range;
    batch.ranges.push({ ...cursor.range });
    for (let page = pageBefore(pack, from), last = pageBefore(pack, to); page <= last; page++)
      batch.pages.add(pageId(pack.name, page));
    if (batch.pages.size < most && batch.ranges.length < 64 * most) continue;
    yield batch;
    [batch, most] = [{ ranges: [], pages: new Set() }, Math.min(2 * most, BATCH_PAGES.most)];
  }
  if (batch.ranges.length > 0) yield batch;
}

/** Finds where lines start in their pack's stream. It goes on from the last, as lines mostly ascend. */
class LineFinder {
  readonly #pages: ReadonlyMap<string, Buffer>;
  #page: Buffer | undefined;
  #line = 0;
  #at = 0;

  constructor(pages: ReadonlyMap<string, Buffer>) {
    this.#pages = pages;
  }

  startOf(pack: Pack, line: number): number {
    const number = pageBefore(pack, line);
    const page = this.#pages.get(pageId(pack.name, number)) as Buffer;
    if (page !== this.#page || line < this.#line)
      [this.#page, this.#line, this.#at] = [page, pack.pageLines[number], 0];
    let at = this.#at;
    for (let left = line - this.#line; left > 0; at++) if (page[at] === LINE_END) left--;
    [this.#line, this.#at] = [line, at];
    return number * PAGE_BYTES + at;
  }
}

function passagesOf(ranges: readonly LineRange<Pack>[], pages: ReadonlyMap<string, Buffer>): Passages {
  const { length } = ranges;
  const [bounds, rows, lines] = [new Uint32Array(length + 1), new Uint32Array(length), new Uint32Array(length)];
  const [offsets, pieces, finder] = [new Float64Array(length), [] as Buffer[], new LineFinder(pages)];
  for (const [i, { segment: pack, from, to, row, lineShift, offsetShift }] of ranges.entries()) {
    const [start, end] = [finder.startOf(pack, from), finder.startOf(pack, to)];
    for (let page = Math.floor(start / PAGE_BYTES), at = page * PAGE_BYTES; at < end; page++, at += PAGE_BYTES)
      pieces.push((pages.get(pageId(pack.name, page)) as Buffer).subarray(Math.max(0, start - at), end - at));
    bounds[i + 1] = bounds[i] + end - start;
    rows[i] = row;
    lines[i] = from + lineShift;
    offsets[i] = start + offsetShift;
  }
  return { bytes: Buffer.concat(pieces), bounds, rows, lines, offsets };
}

/** The next batch is fetched while one is searched. */
export async function* readPassages(
  reader: BlobReader,
  placement: Placement<Pack>,
  lines: Lines,
  { matching, signal }: ReadOptions,
): AsyncGenerator<Passages> {
  const matcher = matching && compileMatcher(matching);
  const batches = batchesOf(new LineRangeCursor(placement, lines));
  const fetchNext = (): Promise<Passages> | undefined => {
    const { done, value } = batches.next();
    const fetching = done
      ? undefined
      : reader.pages(value.pages, signal).then((pages) => passagesOf(value.ranges, pages));
    // The reader may stop before it comes to this one.
    fetching?.catch(() => {});
    return fetching;
  };
  for (let [current, next] = [fetchNext(), fetchNext()]; current; [current, next] = [next, fetchNext()]) {
    const passages = matcher ? matchingPassages(await current, matcher) : await current;
    signal?.throwIfAborted();
    if (passages.rows.length > 0) yield passages;
  }
}
