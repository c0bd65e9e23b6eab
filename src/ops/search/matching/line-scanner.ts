// Finds where a term matches by reading text, or for a name inside longer words perhaps through the vocabulary.
import { eachLine, LineCollector, linesFrom, sliceOfEach, wholeFiles } from "../../../corpus/line-sets.ts";
import { rowCountOf } from "../../../corpus/rows.ts";
import { below, rowsOf } from "../../../corpus/scopes.ts";
import { EXACT_FRAGMENT_CHARS, type Fragment } from "../../../model/plan.ts";
import type { Lines, Scope, Snapshot } from "../../../model/store.ts";
import { casesOf, codePoints, keyOf } from "../../../text/words.ts";
import { multilineMatches } from "./multiline.ts";
import { Level, Literal, type Needle } from "./needle.ts";
import type { TermMatches } from "./term-matches.ts";

/** Enough for a file's snippets. Its other lines are counted, but not decoded. */
const ENOUGH_BEST_LINES = 4;
/** How far each file has been read after each round of sampling, as `sliceOfEach` counts. */
const SAMPLE_ENDS = [64, 256, 1500, 10_000, Number.POSITIVE_INFINITY];
/** Getting to a place in a file takes as long as reading this much. */
const SEEK_BYTES = 2000;

/** Reads some lines, and adds those that match to a term's matches. */
async function readLines(matches: TermMatches, needle: Needle, candidates: Lines): Promise<void> {
  const { corpus, regionFilter, signal } = matches.context;
  if (candidates.rows.length === 0) return;
  if (regionFilter) {
    const byLevel = await regionFilter.linesByLevel(candidates, needle);
    for (const [level, lines] of byLevel.entries()) matches.addLines({ level, lines });
    return;
  }
  const isGraded = needle instanceof Literal && !matches.term.isExcluded && needle.key === "";
  const usualLevel = needle instanceof Literal ? Level.part : Level.word;
  const byLevel = Array.from({ length: Level.word + 1 }, () => new LineCollector());
  let [lastRow, bestLines] = [-1, 0];
  const batches = corpus.snapshot.read(candidates, { matching: needle.pattern, signal });
  for await (const { bytes, bounds, rows, lines } of batches) {
    for (let i = 0; i < rows.length; i++) {
      if (rows[i] !== lastRow) [lastRow, bestLines] = [rows[i], 0];
      let level: number = usualLevel;
      if (isGraded && bestLines < ENOUGH_BEST_LINES) {
        level = needle.levelIn(bytes.toString("utf8", bounds[i], bounds[i + 1]));
        if (level === Level.word) bestLines++;
      }
      byLevel[level].add(lastRow, lines[i]);
    }
  }
  for (const [level, collector] of byLevel.entries()) matches.addLines({ level, lines: collector.finish() });
}

/** What reading these lines costs, in bytes. */
function costOf({ rows: files }: Snapshot, { rows, bounds, ranges }: Lines): number {
  let cost = 0;
  for (let i = 0; i < rows.length; i++) {
    const lineBytes = files.size(rows[i]) / files.lineCount(rows[i]);
    for (let at = bounds[i]; at < bounds[i + 1]; at += 2)
      cost += SEEK_BYTES + lineBytes * (ranges[at + 1] - ranges[at]);
  }
  return cost;
}

/** Reads each row's candidates just until its level is known. False if it gave up, as that takes over `budget` bytes. */
async function sample(matches: TermMatches, needle: Needle, candidates: Lines, budget = Infinity): Promise<boolean> {
  matches.sampledFor = needle;
  const enough = matches.term.isMinor && !matches.term.isExcluded ? Level.word : Level.part;
  let [from, left] = [0, budget];
  for (const to of SAMPLE_ENDS) {
    const slice = sliceOfEach(candidates, from, to, (row) => matches.inContent[row] < enough);
    left -= costOf(matches.context.corpus.snapshot, slice);
    if (left < 0) return false;
    await readLines(matches, needle, slice);
    from = to;
  }
  return true;
}

/** Finds the matching lines that `sample` skipped, in these rows. */
export async function completeSamples(terms: readonly TermMatches[], rows: readonly number[]): Promise<void> {
  const complete = (matches: TermMatches, needle: Needle): Promise<void> => {
    const matching = Uint32Array.from(rows.filter((row) => matches.inContent[row] !== Level.none)).sort();
    return readLines(matches, needle, wholeFiles(matches.context.corpus.snapshot, matching));
  };
  await Promise.all(terms.map((matches) => matches.sampledFor && complete(matches, matches.sampledFor)));
}

/** Reads every line that may match. A match that spans lines counts for the one on which it starts. */
export async function findLines(matches: TermMatches, needle: Needle, scope: Scope): Promise<void> {
  const { corpus, regionFilter, signal } = matches.context;
  if (needle.pattern.multiline) {
    const lines = new Map<number, number[]>();
    for (const [row, inRow] of await multilineMatches(corpus.snapshot, needle.matcher, scope, signal)) {
      matches.spanning.set(row, inRow);
      lines.set(row, [...new Set(inRow.map(({ line }) => line))]);
    }
    return matches.addLines({ level: Level.word, lines: linesFrom(lines) });
  }
  const candidates = await corpus.snapshot.candidates(needle.linePlan, scope);
  await (matches.term.isMinor && !regionFilter ? sample : readLines)(matches, needle, candidates);
}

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

/**
 * Finds the files that hold a name inside a longer word. The vocabulary tells that exactly, but for a common piece such as
 * `id` it has millions of words to go through, however few files are in question. Reading those may be far quicker.
 * The name's whole words must have been looked up, as their number decides how this is done.
 */
export async function findParts(matches: TermMatches, literal: Literal, scope: Scope): Promise<void> {
  const { snapshot } = matches.context.corpus;
  // Only rows that the caller may see are counted, because the choices that depend on this number can show in the order.
  const rowCount = rowCountOf(matches.context.corpus);
  const plan = fragmentOf(literal.text, literal.isSensitive);
  const { length } = plan.chars;
  const lacking = (): Scope => below(scope, matches.inContent, Level.part);
  if (literal.isShortName) {
    // It is enough to know which files contain a short name.
    const budget = rowCount * VOCABULARY_BYTES[length === 1 ? "oneChar" : "short"];
    await findByCommonWords(matches, literal, lacking());
    const left = lacking();
    const isFew = isReadable(snapshot, left, budget / 2, SAMPLED_BYTES);
    if (isFew && (await sample(matches, literal, wholeFiles(snapshot, rowsOf(left.mask as Uint8Array)), budget)))
      return;
  } else {
    const budget = rowCount * VOCABULARY_BYTES[matches.wordRows > COMMON_SHARE * rowCount ? "common" : "rare"];
    if (length > EXACT_FRAGMENT_CHARS || isReadable(snapshot, scope, budget)) return findLines(matches, literal, scope);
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
async function findByCommonWords(matches: TermMatches, literal: Literal, scope: Scope): Promise<void> {
  const { snapshot } = matches.context.corpus;
  const rows = rowsOf(scope.mask as Uint8Array);
  if (rows.length <= MANY_ROWS) return;
  const probed = Uint32Array.from({ length: PROBE.rows }, (_, i) => rows[Math.floor((i * rows.length) / PROBE.rows)]);
  const words = await commonWordsIn(snapshot, probed, literal);
  const found = await Promise.all(words.map((word) => snapshot.words(keyOf(word), 0, scope)));
  for (const { spelling, lines } of found.flat()) {
    if (literal.spans(spelling).length === 0) continue;
    matches.sampledFor = literal;
    const firstLines = sliceOfEach(lines, 0, 1, (row) => matches.inContent[row] < Level.part);
    matches.addLines({ level: Level.part, lines: firstLines });
  }
}

/** Chosen greedily: each word is the one that is in the most files which the earlier words do not cover. */
async function commonWordsIn(snapshot: Snapshot, probed: Uint32Array, literal: Literal): Promise<string[]> {
  const rowsByWord = new Map<string, Set<number>>();
  const heads = sliceOfEach(wholeFiles(snapshot, probed), 0, PROBE.lines, () => true);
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
