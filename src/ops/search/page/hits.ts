import { eachLine, linesFrom } from "../../../corpus/line-sets.ts";
import type { Definition } from "../../../model/definitions.ts";
import type { Hit, Snippet } from "../../../model/page.ts";
import { hitMakerOf } from "../../page.ts";
import { LineContexts } from "../../symbols/context.ts";
import type { Evaluation } from "../matching/evaluation.ts";
import { kindOf } from "../matching/level.ts";
import { isWhole, occurrences, type Span } from "../matching/needle.ts";
import type { ExactText } from "../ranking/exact-text.ts";
import { marksOf } from "../ranking/marks.ts";
import type { Placed } from "../ranking/tier.ts";
import { bestLines } from "./best-lines.ts";
import { merged, snippetOf } from "./snippet.ts";

const HEAD_LINES = 3;

/** What a hit shows of its file. */
export type Excerpt = Pick<Hit, "snippets" | "moreLines">;

/** Up to `count` snippets of each row, the defining line first. Only those lines are read. */
export async function excerptsOf(
  { corpus, terms, searcher: { outlines, regionFilter, reader } }: Evaluation,
  exactText: ExactText,
  placed: readonly Placed[],
  count: number,
  signal: AbortSignal | undefined,
): Promise<Excerpt[]> {
  const { snapshot } = corpus;
  const rows = placed.map(({ row }) => row);
  await reader.complete(terms, rows);
  const choices = placed.map(({ row, definition }) => {
    const best = bestLines(marksOf(terms, row), exactText.linesIn(row), definition?.line, count);
    if (best.total > 0) return best;
    const length = Math.min(HEAD_LINES, count, snapshot.rows.lineCount(row));
    return { lines: Array.from({ length }, (_, i) => i + 1), total: 0 };
  });
  const linesByRow = new Map(rows.map((row, i) => [row, choices[i].lines]));
  const definitions = await outlines.over(linesByRow);
  const confine = terms.some(({ term }) => term.isSymbol) ? undefined : await regionFilter?.sieveFor(rows);
  const contexts = new Map(
    Array.from(definitions, ([row, found]) => [row, new LineContexts(found, linesByRow.get(row) ?? [])]),
  );
  const finders = new Map(rows.map((row) => [row, terms.map((term) => term.finderIn(row))]));
  const byRow = new Map(rows.map((row) => [row, new Map<number, Snippet>()]));
  for await (const batch of snapshot.read(linesFrom(linesByRow), { signal })) {
    eachLine(batch, (row, line, bytes, offset) => {
      const find = (text: string): Span[] => {
        const spans = spansOf(finders.get(row) ?? [], (findTerm) => findTerm(text));
        return exactText.narrow(confine?.(spans, row, offset, text) ?? spans, row, line, text);
      };
      const snippet = snippetOf(line, bytes, find);
      const isMatched = (definition: Definition): boolean => isHighlighted(snippet, definition.name);
      byRow.get(row)?.set(line, contexts.get(row)?.annotate(snippet, isMatched) ?? snippet);
    });
  }
  return choices.map(({ lines, total }, i) => ({
    snippets: lines.map((line) => byRow.get(rows[i])?.get(line)).filter((snippet) => snippet !== undefined),
    ...(total > lines.length && { moreLines: total - lines.length }),
  }));
}

/** Whether a highlight touches the first place where a name stands in a snippet. */
function isHighlighted({ text, highlights }: Snippet, name: string): boolean {
  const [start, end] = occurrences(text, name).find(([from, to]) => isWhole(text, from, to)) ?? [0, 0];
  return highlights.some(([from, to]) => from < end && to > start);
}

function spansOf<Term>(terms: readonly Term[], find: (term: Term) => Span[]): Span[] {
  return terms.reduce<Span[]>((spans, term) => spans.concat(find(term)), []);
}

export function hitsOf({ corpus, terms }: Evaluation, placed: readonly Placed[], excerpts: readonly Excerpt[]): Hit[] {
  const hitAt = hitMakerOf(corpus);
  return placed.map(({ row, level, signals }, i) => {
    const excerpt = excerpts.at(i);
    const hit: { -readonly [Field in keyof Hit]: Hit[Field] } = hitAt(row, kindOf(level), excerpt?.snippets ?? []);
    const pathHighlights = merged(spansOf(terms, (term) => term.spansInPath(hit.path, row)));
    if (excerpt?.moreLines) hit.moreLines = excerpt.moreLines;
    if (pathHighlights.length > 0) hit.pathHighlights = pathHighlights;
    if (signals) hit.signals = signals;
    return hit;
  });
}
