// Copies a repository from an index on this machine to the cluster. Nothing of it shows until its head is published.

import { randomBytes } from "node:crypto";
import { deflateRawSync } from "node:zlib";
import type { CallOptions } from "../../../model/corpus.ts";
import { languageOf } from "../../../model/languages.ts";
import { NOT_WALKED } from "../../../model/listing.ts";
import { countLines } from "../../../regex/lines.ts";
import { EXTRACTOR_VERSION } from "../../../syntax/dialects.ts";
import { pathToBytes } from "../../../text/paths.ts";
import { WORD_RANGES } from "../../../text/unicode.generated.ts";
import { segmentsInMemory } from "../../build/segment-series.ts";
import { everyWord } from "../../lookup/every-word.ts";
import { Narrowing } from "../../lookup/narrowing.ts";
import { joinRows } from "../../named/joined-rows.ts";
import type { RepositoryRows } from "../../named/repository-rows.ts";
import { totalsOf } from "../../named/totals.ts";
import { ROWS_REVISION } from "../../row-table.ts";
import { hashOf } from "../../segment/hashes.ts";
import type { Segment } from "../../segment/segment.ts";
import type { SegmentSnapshot } from "../../snapshot/segment-snapshot.ts";
import { textOf } from "../../text/read-batch-builder.ts";
import type { Head, RowsAddress } from "../catalog/catalog.ts";
import { type ErrorCause, IncompleteReply, isTransient } from "../connection/client.ts";
import type { Cluster, Request } from "../connection/cluster.ts";
import type { IndexName } from "../connection/schema.ts";
import { encode, PAGE_BYTES, type PackLocations, type PublishedRows, pageId } from "../format/blobs.ts";
import { BlockWriter, everyFeature, type PackKind, wordOfFeature } from "../format/word-blocks.ts";

/** Some hosts take no request over 10 MB. */
const REQUEST_CHARS = 2 << 20;
/** So that the cluster works while the next request is made. */
const UNDER_WAY = 2;

interface Reply {
  readonly items: readonly { readonly index: { readonly status: number; readonly error?: ErrorCause } }[];
}

/** Writes many documents. A bulk request succeeds as a whole whatever becomes of them, so each item's status is checked. */
export class Bulk {
  readonly #cluster: Cluster;
  readonly #signal: AbortSignal;
  readonly #sending: Promise<void>[] = [];
  #waiting: string[] = [];
  #chars = 0;

  constructor(cluster: Cluster, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#signal = signal;
  }

  /** It has an id of its own, so that sending it twice does no harm. */
  add(name: IndexName, id: string, document: object): void {
    const action = { index: { _index: this.#cluster.aliasOf(name), _id: id } };
    const item = `${JSON.stringify(action)}\n${JSON.stringify(document)}\n`;
    if (this.#chars + item.length > REQUEST_CHARS) this.#start();
    this.#waiting.push(item);
    this.#chars += item.length;
  }

  /** Returns once there is room for more. */
  async drain(most = UNDER_WAY): Promise<void> {
    while (this.#sending.length > most) await this.#sending.shift();
  }

  /** Returns once all are stored. */
  finish(): Promise<void> {
    this.#start();
    return this.drain(0);
  }

  #start(): void {
    if (this.#waiting.length === 0) return;
    const sending = this.#send(this.#waiting);
    // `drain` reports it.
    sending.catch(() => {});
    this.#sending.push(sending);
    [this.#waiting, this.#chars] = [[], 0];
  }

  /** A retry sends only the items that have failed. */
  async #send(all: readonly string[]): Promise<void> {
    let items = all;
    const params = { require_alias: true, filter_path: "items.index.status,items.index.error" };
    const request: Request = (client) => client.bulk({ ...params, body: items.join("") as never });
    await this.#cluster.send<Reply>(request, { signal: this.#signal, retryAs: "writing" }, (reply) => {
      const failures = reply.items.flatMap(({ index }) =>
        index.error ? new IncompleteReply(index.error, index.status) : [],
      );
      items = items.filter((_, i) => reply.items[i].index.error);
      if (failures.length > 0) throw failures.find((failure) => !isTransient(failure)) ?? failures[0];
    });
  }
}

const ROWS_PIECE_BYTES = 1 << 20;
const LINE_END = Buffer.from("\n");

/** Whose documents they are: a repository's tag, and the epoch of the lease. */
interface Owner {
  readonly repository: string;
  readonly epoch: number;
}

/** The stream of a segment's lines, cut into pages. Each is valid until the next. */
function* pagesOf(segment: Segment): Generator<Buffer> {
  const page = Buffer.allocUnsafe(PAGE_BYTES);
  let size = 0;
  for (let content = 0; content < segment.facts.contents; content++) {
    const text = textOf(segment, content);
    for (const piece of text.at(-1) === LINE_END[0] ? [text] : [text, LINE_END]) {
      for (let at = 0; at < piece.length; ) {
        const count = piece.copy(page, size, at);
        [at, size] = [at + count, (size + count) % PAGE_BYTES];
        if (size === 0) yield page;
      }
    }
  }
  if (size > 0) yield page.subarray(0, size);
}

/** Writes one new pack. Segments are its source, so that words are found by the code that the embedded index uses. */
class PackWriter {
  readonly #name = randomBytes(9).toString("base64url");
  readonly #bulk: Bulk;
  readonly #fields: Owner & { readonly pack: string };

  constructor(bulk: Bulk, owner: Owner) {
    this.#bulk = bulk;
    this.#fields = { ...owner, pack: this.#name };
  }

  /** Gives the pack's name. Of paths only the words are kept: they are read from the rows. */
  async segment(segment: Segment, kind: PackKind, onBytes?: (bytes: number) => void): Promise<string> {
    await this.#words(segment, kind);
    if (kind === "paths") return this.#name;
    const pageLines = [0];
    for (const page of pagesOf(segment)) {
      this.#blob(pageId(this.#name, pageLines.length - 1), deflateRawSync(page, { level: 3 }));
      pageLines.push(pageLines[pageLines.length - 1] + countLines(page, 0, page.length));
      onBytes?.(page.length);
      await this.#bulk.drain();
    }
    const { contentSizes, contentLines, contentOffsets } = segment.contents;
    const facts = { contents: segment.facts.contents, lines: segment.facts.lines };
    const contents = { contentSizes, contentLines, contentOffsets };
    this.#blob(this.#name, encode({ name: this.#name, facts, contents, pageLines: Uint32Array.from(pageLines) }));
    return this.#name;
  }

  rows(rows: PublishedRows): RowsAddress {
    const bytes = encode(rows);
    const blobs = Math.ceil(bytes.length / ROWS_PIECE_BYTES);
    for (let i = 0; i < blobs; i++)
      this.#blob(pageId(this.#name, i), bytes.subarray(i * ROWS_PIECE_BYTES, (i + 1) * ROWS_PIECE_BYTES));
    return { pack: this.#name, blobs };
  }

  async #words(segment: Segment, kind: PackKind): Promise<void> {
    let block = 0;
    const writer = new BlockWriter((fields) =>
      this.#bulk.add("words", pageId(this.#name, block), { ...this.#fields, kind, block: block++, ...fields }),
    );
    for (const words of everyWord(segment)) {
      for (const word of words) writer.add(word);
      await this.#bulk.drain();
    }
    writer.flush();
    const all = Uint32Array.of(0, segment.facts.lines);
    for (const feature of everyFeature())
      writer.add({
        spelling: wordOfFeature(feature) as string,
        lines: new Narrowing(feature, true).apply(segment, all),
      });
    writer.flush();
  }

  #blob(id: string, bytes: Buffer): void {
    this.#bulk.add("blobs", id, { ...this.#fields, data: bytes.toString("base64") });
  }
}

/** Changes with the extractor of definitions, the Unicode version that says what a word is, and what rows keep of files. */
const RECIPE = `${EXTRACTOR_VERSION}-${WORD_RANGES.length}-${ROWS_REVISION}`;

/** Whether a repository must be indexed though its files have not changed. */
export const isOutdated = (head: Head | undefined): boolean => head?.recipe !== RECIPE;

/** A repository as an indexer has it. The snapshots must be held until the upload ends. */
export interface StagedRepository {
  readonly rows: RepositoryRows;
  readonly text: SegmentSnapshot;
  readonly outlines: SegmentSnapshot;
}

function locationsOf({ placement, segments, table }: SegmentSnapshot, packs: Head["packs"]): PackLocations {
  const positions = placement.segments.map((segment) => segments.indexOf(segment));
  return {
    packs: segments.map(({ name }) => packs[name]),
    partBounds: table.partBounds,
    segmentOf: placement.segmentOf.map((segment) => positions[segment]),
    contentOf: placement.contentOf,
  };
}

function withoutHashes({ table, ...rows }: RepositoryRows): RepositoryRows {
  const listing = { ...table.listing, ...NOT_WALKED };
  return { ...rows, table: { ...table, listing, hashes: new Uint32Array(0) }, blobs: new Uint8Array(0) };
}

/** What a head says of a repository, for use while its rows are not loaded. */
function summaryOf({ rows, text }: StagedRepository): Pick<Head, "refs" | "totals" | "languages" | "omissions"> {
  const about = {
    id: "",
    name: "",
    lead: "/",
    isFork: false,
    isArchived: false,
    url: undefined,
    linkTo: () => undefined,
  };
  const { named, scope, table } = joinRows([{ about, rows }], []);
  return {
    refs: rows.refs,
    totals: totalsOf(named.everyRef, text.rows, scope, named),
    languages: [...new Set(rows.table.listing.paths.map(languageOf))].filter((language) => language !== null),
    omissions: table.listing.omissions,
  };
}

/** Writes the packs that are not among the `kept`, and gives the new head. */
export async function upload(
  cluster: Cluster,
  owner: Owner,
  indexed: StagedRepository,
  kept: Head["packs"],
  { signal, onProgress }: CallOptions & { readonly signal: AbortSignal },
): Promise<Omit<Head, "fingerprint">> {
  const { rows, text, outlines } = indexed;
  const bulk = new Bulk(cluster, signal);
  const packs: Record<string, string> = {};
  const totalBytes = [...text.segments, ...outlines.segments].reduce(
    (sum, { name, facts }) => sum + (kept[name] ? 0 : facts.textBytes),
    0,
  );
  let bytes = 0;
  const onBytes = (more: number): void => {
    bytes += more;
    onProgress?.({ phase: "storing", files: 0, totalFiles: 0, bytes, totalBytes });
  };
  const write = async (name: string, segment: Segment, kind: PackKind): Promise<void> => {
    packs[name] = kept[name] ?? (await new PackWriter(bulk, owner).segment(segment, kind, onBytes));
  };
  for (const segment of text.segments) await write(segment.name, segment, "text");
  for (const segment of outlines.segments) await write(segment.name, segment, "outlines");
  const paths = pathToBytes(`${rows.table.listing.paths.join("\n")}\n`);
  const hash = hashOf(paths);
  // One content is one segment, and in memory it needs no release.
  const [ofPaths] = await segmentsInMemory((contents) => contents.add(hash, paths));
  await write(hash.toString("hex"), ofPaths, "paths");
  const published = {
    rows: withoutHashes(rows),
    text: locationsOf(text, packs),
    outlines: locationsOf(outlines, packs),
  };
  const address = new PackWriter(bulk, owner).rows(published);
  await bulk.finish();
  // Blobs are fetched by id, which needs no refresh.
  await cluster.refresh("words", { signal });
  return { rows: address, packs, recipe: RECIPE, ...summaryOf(indexed) };
}
