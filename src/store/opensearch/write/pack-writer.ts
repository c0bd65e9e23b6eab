import { randomBytes } from "node:crypto";
import { deflateRawSync } from "node:zlib";
import { countLines } from "../../../regex/lines.ts";
import { everyWord } from "../../lookup/every-word.ts";
import { Narrowing } from "../../lookup/narrowing.ts";
import type { Segment } from "../../segment/segment.ts";
import { textOf } from "../../text/whole-text.ts";
import type { RowsAddress } from "../catalog/record.ts";
import { type Edition, encode, PAGE_BYTES, pageId } from "../format/blobs.ts";
import { BlockWriter, everyFeature, type PackKind, wordOfFeature } from "../format/word-blocks.ts";
import type { Bulk } from "./bulk.ts";

const ROWS_PIECE_BYTES = 1 << 20;
const LINE_END = Buffer.from("\n");

/** Whose documents they are: a repository's tag, and the epoch of the lease. */
export interface Owner {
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
export class PackWriter {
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

  rows(rows: Edition): RowsAddress {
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
