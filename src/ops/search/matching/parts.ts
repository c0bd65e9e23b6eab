// Finds the files that hold a name inside a longer word. The vocabulary tells that exactly, but for a common piece such as
// `id` it has millions of words to go through, however few files are in question. Reading those may be far quicker.

import { eachLine, sliceOfEach } from "../../../corpus/line-sets.ts";
import { below, rowsOf } from "../../../corpus/scopes.ts";
import { EXACT_FRAGMENT_CHARS, type Fragment } from "../../../model/plan.ts";
import type { Scope, Snapshot } from "../../../model/store.ts";
import { casesOf, codePoints, keyOf } from "../../../text/words.ts";
import { type LineScanner, SEEK_BYTES } from "./line-scanner.ts";
import type { Literal } from "./needle.ts";
import { Level } from "./needle.ts";
import type { TermMatches } from "./term-matches.ts";

/** Searching the vocabulary for a name takes as long as reading this many bytes of every file. */
const VOCABULARY_BYTES = { oneChar: 5000, short: 1600, common: 300, rare: 80 } as const;
/** A longer name is common if this share of the files has it as a word. */
const COMMON_SHARE = 1 / 100;
/** Sampling is expected to read at least this much of each file. */
const SAMPLED_BYTES = 4000;

/** Among more files than this, a short name is first looked for through common words that contain it. */
const MANY_ROWS = 2000;
const PROBE = { rows: 48, lines: 250 } as const;
const MAX_COMMON_WORDS = 4;
/** Such a word is worth a lookup if it settles this many more files of the sample. */
const MIN_FILES_COVERED = 4;

export function fragmentOf(text: string, isSensitive: boolean): Fragment {
  const chars = codePoints(text).map((char) => (isSensitive ? [char] : casesOf(char)).flatMap((one) => [one, one]));
  return { kind: "fragment", chars, startsWord: false, endsWord: false };
}

export class PartFinder {
  readonly #snapshot: Snapshot;
  /** Only rows that the caller may see are counted, because the choices that depend on this number can show in the order. */
  readonly #rowCount: number;
  readonly #scanner: LineScanner;

  constructor(snapshot: Snapshot, rowCount: number, scanner: LineScanner) {
    this.#snapshot = snapshot;
    this.#rowCount = rowCount;
    this.#scanner = scanner;
  }

  /** The name's whole words must have been looked up, as their number decides how this is done. */
  async find(matches: TermMatches, literal: Literal, scope: Scope): Promise<void> {
    const plan = fragmentOf(literal.text, literal.isSensitive);
    const { length } = plan.chars;
    const isCommon = matches.wordRows > COMMON_SHARE * this.#rowCount;
    const readable = this.#rowCount * VOCABULARY_BYTES[isCommon ? "common" : "rare"];
    if (!literal.isShortName && (length > EXACT_FRAGMENT_CHARS || this.#isReadable(scope, readable)))
      return this.#scanner.scan(matches, literal, scope);
    if (literal.isShortName && (await this.#findShortName(matches, literal, scope, length))) return;
    const wanted = matches.sampledFor ? below(scope, matches.inContent, Level.part) : scope;
    matches.addLines({ level: Level.part, lines: await this.#snapshot.candidates(plan, wanted, { exact: true }) });
  }

  /** Of a short name it is enough to know which files hold it. False if some are left for the vocabulary. */
  async #findShortName(matches: TermMatches, literal: Literal, scope: Scope, length: number): Promise<boolean> {
    const budget = this.#rowCount * VOCABULARY_BYTES[length === 1 ? "oneChar" : "short"];
    await this.#findByCommonWords(matches, literal, below(scope, matches.inContent, Level.part));
    const lacking = below(scope, matches.inContent, Level.part);
    if (!this.#isReadable(lacking, budget / 2, SAMPLED_BYTES)) return false;
    return this.#scanner.sample(matches, literal, this.#scanner.wholeFiles(rowsOf(lacking.mask as Uint8Array)), budget);
  }

  /** Whether `bytes` are enough to read every file of a scope, or the first `most` bytes of each. */
  #isReadable({ start, end, mask }: Scope, bytes: number, most = Number.POSITIVE_INFINITY): boolean {
    const { rows } = this.#snapshot;
    let left = bytes;
    for (let row = start; row < end && left >= 0; row++)
      if (mask?.[row] !== 0) left -= SEEK_BYTES + Math.min(most, rows.size(row));
    return left >= 0;
  }

  /** Settles many files at once by a few words that hold the name and are in most of a sample, as `void` does for `id`. */
  async #findByCommonWords(matches: TermMatches, literal: Literal, scope: Scope): Promise<void> {
    const rows = rowsOf(scope.mask as Uint8Array);
    if (rows.length <= MANY_ROWS) return;
    const sample = Uint32Array.from({ length: PROBE.rows }, (_, i) => rows[Math.floor((i * rows.length) / PROBE.rows)]);
    const words = await this.#commonWordsIn(sample, literal);
    const found = await Promise.all(words.map((word) => this.#snapshot.words(keyOf(word), 0, scope)));
    for (const { spelling, lines } of found.flat()) {
      if (literal.spans(spelling).length === 0) continue;
      matches.sampledFor = literal;
      matches.addLines({
        level: Level.part,
        lines: sliceOfEach(lines, 0, 1, (row) => matches.inContent[row] < Level.part),
      });
    }
  }

  /** Chosen greedily: each word is the one that is in the most files which the earlier words do not cover. */
  async #commonWordsIn(sample: Uint32Array, literal: Literal): Promise<string[]> {
    const rowsByWord = new Map<string, Set<number>>();
    const heads = sliceOfEach(this.#scanner.wholeFiles(sample), 0, PROBE.lines, () => true);
    for await (const batch of this.#snapshot.read(heads, { matching: literal.pattern })) {
      eachLine(batch, (row, _line, bytes) => {
        for (const word of bytes.toString("latin1", 0, SEEK_BYTES).match(/\w+/g) ?? [])
          if (literal.spans(word).length > 0)
            rowsByWord.set(word, (rowsByWord.get(word) ?? new Set<number>()).add(row));
      });
    }
    const words: string[] = [];
    while (words.length < MAX_COMMON_WORDS && rowsByWord.size > 0) {
      const [word, rows] = [...rowsByWord].reduce((best, other) => (other[1].size > best[1].size ? other : best));
      if (rows.size < MIN_FILES_COVERED) break;
      words.push(word);
      rowsByWord.delete(word);
      for (const others of rowsByWord.values()) for (const row of rows) others.delete(row);
    }
    return words;
  }
}
