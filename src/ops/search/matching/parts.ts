// Finds the files that hold a name inside a longer word. The vocabulary tells that exactly, but for a common piece such as
// `id` it has millions of words to go through, however few files are in question. Reading those may be far quicker.

import { eachLine, sliceOfEach } from "../../../corpus/line-sets.ts";
import { rowCountOf } from "../../../corpus/rows.ts";
import { below, rowsOf } from "../../../corpus/scopes.ts";
import { EXACT_FRAGMENT_CHARS, type Fragment } from "../../../model/plan.ts";
import type { Scope, Snapshot } from "../../../model/store.ts";
import { casesOf, codePoints, keyOf } from "../../../text/words.ts";
import { LineScanner, SEEK_BYTES, wholeFiles } from "./line-scanner.ts";
import { Level, type Literal } from "./needle.ts";
import type { SearchContext, TermMatches } from "./term-matches.ts";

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

/** The name's whole words must have been looked up, as their number decides how this is done. */
export async function findParts(
  context: SearchContext,
  matches: TermMatches,
  literal: Literal,
  scope: Scope,
): Promise<void> {
  const { snapshot } = context.corpus;
  // Only rows that the caller may see are counted, because the choices that depend on this number can show in the order.
  const rowCount = rowCountOf(context.corpus);
  const scanner = new LineScanner(context, matches, literal);
  const plan = fragmentOf(literal.text, literal.isSensitive);
  const { length } = plan.chars;
  const lacking = (): Scope => below(scope, matches.inContent, Level.part);
  if (literal.isShortName) {
    // It is enough to know which files contain a short name.
    const budget = rowCount * VOCABULARY_BYTES[length === 1 ? "oneChar" : "short"];
    await findByCommonWords(snapshot, matches, literal, lacking());
    const left = lacking();
    const isFew = isReadable(snapshot, left, budget / 2, SAMPLED_BYTES);
    if (isFew && (await scanner.sample(wholeFiles(snapshot, rowsOf(left.mask as Uint8Array)), budget))) return;
  } else {
    const budget = rowCount * VOCABULARY_BYTES[matches.wordRows > COMMON_SHARE * rowCount ? "common" : "rare"];
    if (length > EXACT_FRAGMENT_CHARS || isReadable(snapshot, scope, budget)) return scanner.scan(scope);
  }
  const lines = await snapshot.candidates(plan, matches.sampledFor ? lacking() : scope, { exact: true });
  matches.addLines({ level: Level.part, lines });
}

/** Whether `bytes` are enough to read every file of a scope, or the first `most` bytes of each. */
function isReadable({ rows }: Snapshot, { start, end, mask }: Scope, bytes: number, most = Number.POSITIVE_INFINITY) {
  let left = bytes;
  for (let row = start; row < end && left >= 0; row++)
    if (mask?.[row] !== 0) left -= SEEK_BYTES + Math.min(most, rows.size(row));
  return left >= 0;
}

/** Settles many files at once by a few words that hold the name and are in most of a sample, as `void` does for `id`. */
async function findByCommonWords(
  snapshot: Snapshot,
  matches: TermMatches,
  literal: Literal,
  scope: Scope,
): Promise<void> {
  const rows = rowsOf(scope.mask as Uint8Array);
  if (rows.length <= MANY_ROWS) return;
  const sample = Uint32Array.from({ length: PROBE.rows }, (_, i) => rows[Math.floor((i * rows.length) / PROBE.rows)]);
  const words = await commonWordsIn(snapshot, sample, literal);
  const found = await Promise.all(words.map((word) => snapshot.words(keyOf(word), 0, scope)));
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
async function commonWordsIn(snapshot: Snapshot, sample: Uint32Array, literal: Literal): Promise<string[]> {
  const rowsByWord = new Map<string, Set<number>>();
  const heads = sliceOfEach(wholeFiles(snapshot, sample), 0, PROBE.lines, () => true);
  for await (const batch of snapshot.read(heads, { matching: literal.pattern })) {
    eachLine(batch, (row, _line, bytes) => {
      for (const word of bytes.toString("latin1", 0, SEEK_BYTES).match(/\w+/g) ?? [])
        if (literal.spans(word).length > 0) rowsByWord.set(word, (rowsByWord.get(word) ?? new Set<number>()).add(row));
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
