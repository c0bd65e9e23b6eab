// What OpenSearch is asked, to find the blocks that may hold some words. None of these queries has a limit on how many
// terms it expands to: a filter that is rewritten to a constant score visits them all.

import { EXACT_FRAGMENT_CHARS, type Fragment, type Plan } from "../../../model/plan.ts";
import type { NearWord } from "../../../model/repository-filter.ts";
import { isWordChar, keyPiecesOf } from "../../../text/words.ts";
import { allOf, type DslQuery } from "../connection/cluster.ts";
import { type Feature, wordOfFeature } from "../format/word-blocks.ts";

/** Lucene refuses a fuzzy term whose automaton grows too large. A longer key is found by its start. */
const MAX_FUZZY_CHARS = 40;
/** The regex for a key's start grows with the cube of this. */
const MAX_START_CHARS = 10;
/** With this many pieces for each, so many fragments stay within a query's 1,024 clauses. */
const MAX_PIECES = 3;
export const MAX_ALTERNATIVES = 128;

export const ANY_WORD: DslQuery = { match_all: {} };

const lengthOf = (plan: Plan): number => (plan.kind === "fragment" ? plan.chars.length : "of" in plan ? 3 : 0);

/** The longer a fragment, the fewer lines have it. */
export const rarest = (plans: readonly Plan[], count: number): Plan[] =>
  plans.toSorted((a, b) => lengthOf(b) - lengthOf(a)).slice(0, count);

/** Keys that hold some text, in which a space stands for either end. */
export function keysContaining(text: string): DslQuery {
  const chars = [...text].slice(0, EXACT_FRAGMENT_CHARS + 2);
  if (text.trim() === "") return ANY_WORD;
  const value = chars.join("");
  return chars.length < 3
    ? { prefix: { trigrams: { value, rewrite: "constant_score" } } }
    : { match_phrase: { trigrams: value } };
}

/** As much of a fragment's start as surely lies within one window of a long word. */
export const clipped = (fragment: Fragment): Fragment =>
  fragment.chars.length <= EXACT_FRAGMENT_CHARS
    ? fragment
    : { ...fragment, chars: fragment.chars.slice(0, EXACT_FRAGMENT_CHARS), endsWord: false };

export function queryOfLeaf(leaf: Fragment | Feature): DslQuery {
  if (leaf.kind !== "fragment") {
    const word = wordOfFeature(leaf);
    return word === undefined ? ANY_WORD : { term: { keys: word } };
  }
  const { chars, startsWord, endsWord } = clipped(leaf);
  const pieces = keyPiecesOf(chars);
  if (startsWord && endsWord && pieces.length === 1) return { term: { keys: pieces[0] } };
  if (startsWord) pieces[0] = ` ${pieces[0]}`;
  if (endsWord) pieces[pieces.length - 1] += " ";
  const telling = pieces.filter((piece) => piece.trim() !== "").sort((a, b) => b.length - a.length);
  return telling.length === 0 ? ANY_WORD : allOf(telling.slice(0, MAX_PIECES).map(keysContaining));
}

/** A regex for all within some edits of these characters. The last ones need none: whatever follows is allowed. */
function within([char, ...rest]: readonly string[], edits: number): string {
  if (rest.length < edits || char === undefined) return "";
  if (edits === 0) return char + rest.join("");
  const ways = [char + within(rest, edits), `(.?|.${char})${within(rest, edits - 1)}`];
  if (rest.length > 0) ways.push(rest[0] + char + within(rest.slice(1), edits - 1));
  if (edits > 1) ways.push(`..${char}${within(rest, edits - 2)}`);
  if (edits > 1 && rest.length > 0) ways.push(`.${rest[0]}${char}${within(rest.slice(1), edits - 2)}`);
  return `(${ways.join("|")})`;
}

export function queryOfWord({ key, edits, isPrefix }: Omit<NearWord, "kind">): DslQuery {
  // No stored key has anything else, and a lone surrogate is no valid JSON to OpenSearch.
  const chars = Array.from(key, (char) => (isWordChar(char.codePointAt(0) as number) ? char : "_"));
  const value = chars.join("");
  if (edits === 0) return isPrefix ? keysContaining(` ${value}`) : { term: { keys: value } };
  if (!isPrefix && chars.length <= MAX_FUZZY_CHARS)
    return { fuzzy: { keys: { value, fuzziness: edits, transpositions: true, rewrite: "constant_score" } } };
  const start = within(chars.slice(0, MAX_START_CHARS), edits);
  return { regexp: { keys: { value: `${start}.*`, flags: "NONE", rewrite: "constant_score" } } };
}
