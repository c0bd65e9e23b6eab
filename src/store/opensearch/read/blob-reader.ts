import { inflateRawSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import { DowseError } from "../../../base/errors.ts";
import type { Lines, Passages, ReadOptions } from "../../../model/store.ts";
import { matchingPassages } from "../../../regex/lines.ts";
import { compileMatcher } from "../../../regex/matcher.ts";
import { lastAtMost } from "../../../text/binary-search.ts";
import { LineRangeCursor } from "../../snapshot/line-range-cursor.ts";
import type { Placement } from "../../snapshot/placement.ts";
import type { LineRange } from "../../text/read-batch.ts";
import { type ErrorCause, IncompleteReply } from "../connection/client.ts";
import type { Cluster } from "../connection/cluster.ts";
import { PAGE_BYTES, type Pack, pageId } from "../format/blobs.ts";

const IDS_PER_REQUEST = 256;
const CACHED_BYTES = 64 << 20;

interface Reply {
  readonly docs: readonly { readonly error?: ErrorCause; readonly fields?: { readonly data: readonly [string] } }[];
}

function requireAllDocs({ docs }: Reply): void {
  for (const { error } of docs) if (error) throw new IncompleteReply(error);
}

/** Fetches blobs, and keeps the latest pages of text. */
export class BlobReader {
  readonly cluster: Cluster;
  readonly #pages = new LRUCache<string, Buffer>({ max: CACHED_BYTES / PAGE_BYTES });

  constructor(cluster: Cluster) {
    this.cluster = cluster;
  }

  /** In their order. */
  async blobs(ids: readonly string[], signal: AbortSignal | undefined): Promise<Buffer[]> {
    const blobs: Buffer[] = [];
    for (let i = 0; i < ids.length; i += IDS_PER_REQUEST)
      blobs.push(...(await this.#fetch(ids.slice(i, i + IDS_PER_REQUEST), signal)));
    return blobs;
  }

  /** By their ids. They must not be changed. */
  async pages(ids: Iterable<string>, signal: AbortSignal | undefined): Promise<Map<string, Buffer>> {
    const [pages, missing] = [new Map<string, Buffer>(), [] as string[]];
    for (const id of ids) {
      const page = this.#pages.get(id);
      if (page) pages.set(id, page);
      else missing.push(id);
    }
    for (const [i, blob] of (await this.blobs(missing, signal)).entries()) {
      // With a byte to spare, zlib needs no second buffer to find the end.
      const page = inflateRawSync(blob, { chunkSize: PAGE_BYTES + 1 });
      this.#pages.set(missing[i], page);
      pages.set(missing[i], page);
    }
    return pages;
  }

  async #fetch(ids: string[], signal: AbortSignal | undefined): Promise<Buffer[]> {
    const params = { index: this.cluster.aliasOf("blobs"), body: { ids }, stored_fields: "data" };
    const { docs } = await this.cluster.send<Reply>((client) => client.mget(params), { signal }, requireAllDocs);
    return docs.map(({ fields }) => {
      if (fields) return Buffer.from(fields.data[0], "base64");
      const remedy = "try again, and if that fails too, run `dowse repo sync --rebuild`";
      throw new DowseError(
        "storage",
        `a repository was removed meanwhile, or ${params.index} has lost text; ${remedy}`,
      );
    });
  }
}

// From lines of rows to the pages that hold them, and from those to passages.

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

function passagesOf(ranges: readonly LineRange<Pack>[], pages: ReadonlyMap<string, Buffer>): Passages {
  const { length } = ranges;
  const [bounds, rows, lines] = [new Uint32Array(length + 1), new Uint32Array(length), new Uint32Array(length)];
  const [offsets, pieces] = [new Float64Array(length), [] as Buffer[]];
  let last = { page: undefined as Buffer | undefined, line: 0, at: 0 };

  /** Where a line starts in its pack's stream. It goes on from the last, as lines mostly ascend. */
  function startOf(pack: Pack, line: number): number {
    const number = pageBefore(pack, line);
    const page = pages.get(pageId(pack.name, number)) as Buffer;
    if (page !== last.page || line < last.line) last = { page, line: pack.pageLines[number], at: 0 };
    let { at } = last;
    for (let left = line - last.line; left > 0; at++) if (page[at] === LINE_END) left--;
    last = { page, line, at };
    return number * PAGE_BYTES + at;
  }

  for (const [i, { segment: pack, from, to, row, lineShift, offsetShift }] of ranges.entries()) {
    const [start, end] = [startOf(pack, from), startOf(pack, to)];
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
