import { memoized } from "../../base/memoized.ts";
import type { CharSet, Fragment, Plan } from "../../model/plan.ts";
import { isSingle, MAX_ASCII, membersOf, type Overlap, overlap, sizeOf } from "../../regex/char-set.ts";
import { isLook, type Look } from "../../regex/expression.ts";
import { isBlank, type Run, type Step } from "../../regex/runs.ts";
import { WORD_RANGES } from "../../text/unicode.generated.ts";
import { isWordChar, MAX_CASES } from "../../text/words.ts";
import { or } from "./algebra.ts";

const MAX_FRAGMENT_CHARS = 128;
/** A set with more members, such as `\w` or `\pL`, narrows nothing at the edge of a fragment. */
const MAX_EDGE_MEMBERS = 1000;

/** A repeat makes many steps of one set, and each comparison with `\w` walks hundreds of ranges. */
const wordShareOfSet = memoized((set: CharSet) => overlap(set, WORD_RANGES));

/** How many of the characters that a step can match are `\w`. */
function wordShare(step: Step): Overlap {
  if (step.kind !== "char") return "some";
  if (isSingle(step.set)) return isWordChar(step.set[0]) ? "all" : "none";
  return wordShareOfSet(step.set);
}

/** Whether a look beside a word character rules out one on its other side. An ASCII boundary holds inside `café`. */
function endsWordAt(look: Look): boolean {
  return look.kind !== "word" || (look.unicode && look.at !== "\\B");
}

/** Whether the word character at `from` is the last of its word in this direction. */
function isEdge(run: Run, from: number, direction: 1 | -1): boolean {
  for (let at = from + direction; at >= 0 && at < run.length; at += direction) {
    const step = run[at];
    if (isLook(step)) {
      if (endsWordAt(step)) return true;
    } else if (step.kind !== "gap" || !step.blank) {
      // Spaces would end the word, so what counts is the neighbour when there are none.
      return wordShare(step) === "none";
    }
  }
  return false;
}

function fragmentOf(sets: readonly CharSet[], startsWord: boolean, endsWord: boolean): Fragment | undefined {
  const isNarrow = (set: CharSet): boolean => set !== WORD_RANGES && sizeOf(set) <= MAX_EDGE_MEMBERS;
  const first = sets.findIndex(isNarrow);
  if (first < 0) return undefined;
  const end = Math.min(sets.findLastIndex(isNarrow) + 1, first + MAX_FRAGMENT_CHARS);
  const fragment: Fragment = {
    kind: "fragment",
    chars: sets.slice(first, end),
    startsWord: startsWord && first === 0,
    endsWord: endsWord && end === sets.length,
  };
  const isTelling = (set: CharSet): boolean => sizeOf(set) <= MAX_CASES || set[0] > MAX_ASCII;
  const isWholeWord = fragment.startsWord && fragment.endsWord;
  return fragment.chars.length > 2 || isWholeWord || fragment.chars.some(isTelling) ? fragment : undefined;
}

/** One fragment for each stretch of word characters in a run. */
export function fragmentsOf(run: Run): Fragment[] {
  const fragments: Fragment[] = [];
  for (let at = 0; at < run.length; at++) {
    const first = at;
    const sets: CharSet[] = [];
    for (let step = run[at]; step?.kind === "char" && wordShare(step) === "all"; step = run[++at]) sets.push(step.set);
    const fragment = sets.length > 0 && fragmentOf(sets, isEdge(run, first, -1), isEdge(run, at - 1, 1));
    if (fragment) fragments.push(fragment);
  }
  return fragments;
}

const MARKS: CharSet = [0x21, 0x2f, 0x3a, 0x40, 0x5b, 0x5e, 0x60, 0x60, 0x7b, 0x7e];
const MAX_ALTERNATIVES = 4;

/** The few marks that a step can match, if it matches nothing else. */
function marksOf(step: Step): string[] | undefined {
  if (step.kind !== "char" || isWordChar(step.set[0]) || sizeOf(step.set) > MAX_ALTERNATIVES) return undefined;
  return overlap(step.set, MARKS) === "all" ? membersOf(step.set).map((char) => String.fromCharCode(char)) : undefined;
}

const anyOf = (marks: readonly string[]): Plan => or(marks.map((marks) => ({ kind: "punctuation", marks })));

/** Each pair of neighbouring marks in a run, and each mark that is in no pair. */
export function punctuationOf(run: Run): Plan[] {
  const found: string[][] = [];
  let previous: string[] | undefined;
  for (const step of run) {
    const marks = marksOf(step);
    if (!marks) {
      if (previous && !isLook(step) && !(step.kind === "gap" ? step.blank : isBlank(step))) previous = undefined;
      continue;
    }
    if (previous && found.at(-1) === previous) found.pop();
    found.push(previous ? previous.flatMap((first) => marks.map((second) => first + second)) : marks);
    previous = marks;
  }
  return found.map(anyOf);
}
