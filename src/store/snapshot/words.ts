// Words of all segments, as far as rows in scope hold them.
import { LONG_WORD_BYTES } from "../../model/plan.ts";
import type { Lines, Scope, Word } from "../../model/store.ts";
import { EditDistance } from "../../text/edit-distance.ts";
import { keyOf } from "../../text/words.ts";
import { WordLookup } from "../lookup/word-lookup.ts";
import { NO_LINES, type Ranges } from "../postings/line-set.ts";
import type { Postings } from "../postings/postings.ts";
import type { Placement } from "./placement.ts";
import { linesOfRows, linesOfScope } from "./row-lines.ts";

/** Few words start with a longer key, so all but the longest of them can be looked at in one go. */
const SHORT_KEY = 6;

/** A word's postings, by the position of their segment. */
type WordPostings = [spelling: string, postings: Postings[]];

/** `within` has each segment's lines that may be in scope. */
function find({ segments }: Placement, lookup: WordLookup, within: readonly Ranges[]): WordPostings[] {
  const found = new Map<string, Postings[]>();
  for (const [number, segment] of segments.entries()) {
    for (const { spelling, postings } of within[number].length > 0 ? lookup.find(segment) : []) {
      const all = found.get(spelling) ?? [];
      all[number] = postings;
      found.set(spelling, all);
    }
  }
  return [...found].sort(([a], [b]) => (a < b ? -1 : 1));
}

function linesOf(placement: Placement, postings: readonly Postings[], within: readonly Ranges[], scope: Scope): Lines {
  const ranges = within.map((lines, i) => postings[i]?.within(lines) ?? NO_LINES);
  return linesOfRows(placement, ranges, scope);
}

export function wordsNear(placement: Placement, key: string, limit: number, scope: Scope): Word[] {
  const distance = new EditDistance(key, limit);
  const within = linesOfScope(placement, scope);
  return find(placement, new WordLookup(key, limit), within)
    .map(([spelling, postings]) => ({
      spelling,
      edits: distance.to(keyOf(spelling)) as number,
      lines: linesOf(placement, postings, within, scope),
    }))
    .filter(({ lines }) => lines.rows.length > 0)
    .sort((a, b) => a.edits - b.edits);
}

/** Looks among ever longer words, as a short prefix has far too many to go through all. */
export function wordsCompleting(placement: Placement, key: string, limit: number, scope: Scope, count: number): Word[] {
  const distance = new EditDistance(key, limit);
  const within = linesOfScope(placement, scope);
  const words: Word[] = [];
  for (
    let least = 0, reach = key.length < SHORT_KEY ? 3 : 24;
    least < LONG_WORD_BYTES && words.length < count;
    reach *= 4
  ) {
    const most = Math.min(Buffer.byteLength(key) + reach, LONG_WORD_BYTES - 1);
    const found = find(placement, new WordLookup(key, limit, { least, most }), within);
    for (const [spelling, postings] of found.sort(([a], [b]) => Buffer.byteLength(a) - Buffer.byteLength(b))) {
      const lines = linesOf(placement, postings, within, scope);
      if (lines.rows.length > 0) words.push({ spelling, edits: distance.toStartOf(keyOf(spelling)) as number, lines });
      if (words.length === count) break;
    }
    least = most + 1;
  }
  return words;
}
