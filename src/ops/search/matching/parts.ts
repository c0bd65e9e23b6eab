// Finds the files that hold a name inside a longer word. The vocabulary tells that exactly, but for a common piece such as
// `id` it has millions of words to go through, however few files are in question. Reading those may be far quicker.

import { eachLine, sliceOfEach } from "../../../corpus/line-sets.ts";
import { below, rowsOf } from "../../../corpus/scopes.ts";
import { EXACT_FRAGMENT_CHARS, type Fragment } from "../../../model/plan.ts";
import type { Scope, Snapshot } from "../../../model/store.ts";
import { casesOf, codePoints, keyOf } from "../../../text/words.ts";
import { Level } from "./level.ts";
import type { Literal } from "./needle.ts";
import { type Reader, SEEK_BYTES } from "./reader.ts";
import type { TermMatches } from "./term-matches.ts";

/** Per file of a tree, the bytes that take as long to read as its vocabulary to search for a name. */
const VOCABULARY_BYTES = { oneChar: 5000, short: 1600, common: 300, rare: 80 } as const;
/** A longer name is common if this share of the files has it as a word. */
const COMMON_SHARE = 1 / 100;
/** What a sketch must be expected to read of a file at least. */
const SKETCHED_BYTES = 4000;

/** Among more files than this, those that hold a short name are first looked for by witnesses. */
const MANY_ROWS = 2000;
const SAMPLE = { rows: 48, lines: 250 } as const;
const MAX_WITNESSES = 4;
/** A witness must be the first in this many files of the sample. */
const MIN_WITNESSED = 4;

export function fragmentOf(text: string, isSensitive: boolean): Fragment {
  const chars = codePoints(text).map((char) => (isSensitive ? [char] : casesOf(char)).flatMap((one) => [one, one]));
  return { kind: "fragment", chars, startsWord: false, endsWord: false };
}

export class Parts {
  readonly #snapshot: Snapshot;
  /** How many rows share the vocabulary, as far as the caller may know: the choices that rest on it can show in the order. */
  readonly #extent: number;
  readonly #reader: Reader;

  constructor(snapshot: Snapshot, extent: number, reader: Reader) {
    this.#snapshot = snapshot;
    this.#extent = extent;
    this.#reader = reader;
  }

  /** The matches must have the name's whole words already. */
  async find(matches: TermMatches, literal: Literal, scope: Scope): Promise<void> {
    const plan = fragmentOf(literal.text, literal.isSensitive);
    const { length } = plan.chars;
    const isCommon = matches.wordRows > COMMON_SHARE * this.#extent;
    const readable = this.#extent * VOCABULARY_BYTES[isCommon ? "common" : "rare"];
    if (!literal.isShortName && (length > EXACT_FRAGMENT_CHARS || this.#isReadable(scope, readable)))
      return this.#reader.scan(matches, literal, scope);
    if (literal.isShortName && (await this.#sketch(matches, literal, scope, length))) return;
    const wanted = matches.sampledFor ? below(scope, matches.inContent, Level.part) : scope;
    matches.addLines({ level: Level.part, lines: await this.#snapshot.candidates(plan, wanted, { exact: true }) });
  }

  /** Of a short name it is enough to know which files hold it. False if some are left for the vocabulary. */
  async #sketch(matches: TermMatches, literal: Literal, scope: Scope, length: number): Promise<boolean> {
    const budget = this.#extent * VOCABULARY_BYTES[length === 1 ? "oneChar" : "short"];
    await this.#callWitnesses(matches, literal, below(scope, matches.inContent, Level.part));
    const lacking = below(scope, matches.inContent, Level.part);
    if (!this.#isReadable(lacking, budget / 2, SKETCHED_BYTES)) return false;
    return this.#reader.sample(matches, literal, this.#reader.wholeFiles(rowsOf(lacking.mask as Uint8Array)), budget);
  }

  /** Whether some bytes are enough to read each file of a scope, up to `most` of it. */
  #isReadable({ start, end, mask }: Scope, bytes: number, most = Number.POSITIVE_INFINITY): boolean {
    const { rows } = this.#snapshot;
    let left = bytes;
    for (let row = start; row < end && left >= 0; row++)
      if (mask?.[row] !== 0) left -= SEEK_BYTES + Math.min(most, rows.size(row));
    return left >= 0;
  }

  /** Settles many files at once by a few words that hold the name and are in most of a sample, as `void` does for `id`. */
  async #callWitnesses(matches: TermMatches, literal: Literal, scope: Scope): Promise<void> {
    const rows = rowsOf(scope.mask as Uint8Array);
    if (rows.length <= MANY_ROWS) return;
    const sample = Uint32Array.from(
      { length: SAMPLE.rows },
      (_, i) => rows[Math.floor((i * rows.length) / SAMPLE.rows)],
    );
    const witnesses = await this.#witnessesIn(sample, literal);
    const found = await Promise.all(witnesses.map((word) => this.#snapshot.words(keyOf(word), 0, scope)));
    for (const { spelling, lines } of found.flat()) {
      if (literal.spans(spelling).length === 0) continue;
      matches.sampledFor = literal;
      matches.addLines({
        level: Level.part,
        lines: sliceOfEach(lines, 0, 1, (row) => matches.inContent[row] < Level.part),
      });
    }
  }

  /** Each is in most of the files that have none of those before it. */
  async #witnessesIn(sample: Uint32Array, literal: Literal): Promise<string[]> {
    const holders = new Map<string, Set<number>>();
    const heads = sliceOfEach(this.#reader.wholeFiles(sample), 0, SAMPLE.lines, () => true);
    for await (const batch of this.#snapshot.read(heads, { matching: literal.pattern })) {
      eachLine(batch, (row, _line, bytes) => {
        for (const word of bytes.toString("latin1", 0, SEEK_BYTES).match(/\w+/g) ?? [])
          if (literal.spans(word).length > 0) holders.set(word, (holders.get(word) ?? new Set<number>()).add(row));
      });
    }
    const witnesses: string[] = [];
    while (witnesses.length < MAX_WITNESSES && holders.size > 0) {
      const [word, rows] = [...holders].reduce((best, other) => (other[1].size > best[1].size ? other : best));
      if (rows.size < MIN_WITNESSED) break;
      witnesses.push(word);
      holders.delete(word);
      for (const others of holders.values()) for (const row of rows) others.delete(row);
    }
    return witnesses;
  }
}
