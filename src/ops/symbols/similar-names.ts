// For a name that was made up rather than mistyped: the defined names that share most of its words.

import { OutlineLookup } from "../../corpus/outlines.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import { planOf } from "../../query/plan/planner.ts";
import { compileMatcher } from "../../regex/matcher.ts";
import { foldCase } from "../../text/words.ts";
import { readingsOf } from "./name.ts";
import { prominenceOf } from "./order.ts";

const NAMES = 5;
/** Only the longest words are looked up, and none so short that nearly every name holds it. */
const WORDS_TRIED = 4;
const MIN_WORD_CHARS = 3;
const MIN_LIKENESS = 0.45;
const PARSED_BYTES = 1 << 20;

const wordsOf = (name: string): string[] => [
  ...new Set(name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+/gu)?.map(foldCase)),
];

const lengthOf = (words: readonly string[]): number => words.join("").length;

/** From 0 to 1: how much of two names is in the words that they share. */
function likenessOf(typed: readonly string[], other: readonly string[]): number {
  return (2 * lengthOf(typed.filter((word) => other.includes(word)))) / (lengthOf(typed) + lengthOf(other));
}

/** Regexes for the names that hold any two of the words, and then for those that hold any one. */
function widening(words: readonly string[]): string[][] {
  const pairs = words.flatMap((a) => words.filter((b) => a !== b).map((b) => `${a}\\w*${b}`));
  return [pairs, [...words]].filter((sources) => sources.length > 0);
}

/** Lists such names in a notice, if there are any and the caller takes notices. */
export async function noticeSimilarNames(
  corpus: Corpus,
  typed: string,
  { exact, signal, onNotice }: CallOptions & { readonly exact?: boolean },
): Promise<void> {
  if (exact || !onNotice) return;
  const words = wordsOf(readingsOf(typed).at(-1)?.text ?? "");
  const tried = words
    .filter(({ length }) => length >= MIN_WORD_CHARS)
    .sort((a, b) => b.length - a.length)
    .slice(0, WORDS_TRIED);
  const outlines = new OutlineLookup(corpus, signal, PARSED_BYTES);
  for (const sources of words.length > 1 ? widening(tried) : []) {
    const plan = planOf(compileMatcher({ sources, case: "insensitive" }));
    const scores = new Map<string, number>();
    for (const { definition } of await outlines.definitionsAt(await outlines.candidateLines(plan, corpus.scope))) {
      const likeness = likenessOf(words, wordsOf(definition.name));
      const score = Math.max(scores.get(definition.name) ?? 0, likeness + prominenceOf(definition) / 10);
      if (likeness >= MIN_LIKENESS) scores.set(definition.name, score);
    }
    const best = [...scores].sort(([a, first], [b, second]) => second - first || (a < b ? -1 : 1)).slice(0, NAMES);
    if (best.length > 0) return onNotice(`nearest to ${typed}, by its words: ${best.map(([name]) => name).join(", ")}`);
  }
}
