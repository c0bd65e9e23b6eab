import { spanningLines } from "../../corpus/line-sets.ts";
import { OutlineLookup } from "../../corpus/outlines.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Snapshot, Word } from "../../model/store.ts";
import { keyOf } from "../../text/words.ts";
import { prominenceOf } from "../symbols/kinds.ts";
import { bestFirst, type Suggestion } from "./suggestion.ts";

/** The shortest names are found first, and this many times the limit are weighed by their use. */
const CHOICE = 2;
/** The kind of a name with more definitions is judged by its first few. */
const SAMPLED_DEFINITIONS = 4;

/** Names that start with a prefix after so many edits: defined ones by how many files use them, then other words. It parses nothing. */
export async function nameSuggestions(
  corpus: Corpus,
  prefix: string,
  edits: number,
  limit: number,
  signal?: AbortSignal,
): Promise<Suggestion[]> {
  const key = keyOf(prefix);
  if (key === "") return [];
  const completionsIn = async (snapshot: Snapshot): Promise<Word[]> =>
    (await snapshot.completions(key, edits, corpus.scope, CHOICE * limit)).filter((word) => word.edits === edits);
  const outlines = new OutlineLookup(corpus, signal);
  const defined: (Suggestion & { readonly word: Word })[] = [];
  for (const word of await completionsIn(await outlines.including())) {
    const uses = await corpus.snapshot.words(keyOf(word.spelling), 0, corpus.scope);
    const files = uses.find(({ spelling }) => spelling === word.spelling)?.lines.rows.length;
    defined.push({ kind: "name", text: word.spelling, edits, files, word });
  }
  const suggestions: Suggestion[] = [];
  for (const { word, ...suggestion } of defined.sort(bestFirst).slice(0, limit)) {
    const { rows, bounds, ranges } = word.lines;
    const firsts = Array.from(
      rows.subarray(0, SAMPLED_DEFINITIONS),
      (row, i) => [row, ranges[bounds[i]], ranges[bounds[i]] + 1] as const,
    );
    const definitions = (await outlines.at(spanningLines(firsts))).map(({ definition }) => definition);
    suggestions.push({
      ...suggestion,
      defines: definitions.sort((a, b) => prominenceOf(b) - prominenceOf(a))[0]?.kind,
    });
  }
  if (suggestions.length === limit) return suggestions;
  const others = (await completionsIn(corpus.snapshot))
    .filter(({ spelling }) => !suggestions.some(({ text }) => text === spelling))
    .map(({ spelling, lines }): Suggestion => ({ kind: "name", text: spelling, edits, files: lines.rows.length }));
  return [...suggestions, ...others.sort(bestFirst)].slice(0, limit);
}
