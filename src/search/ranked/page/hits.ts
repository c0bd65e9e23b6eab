import type { Hit, Snippet } from "../../../model/page.ts";
import { eachLine, linesFrom } from "../../line-sets.ts";
import type { Evaluation } from "../matching/evaluation.ts";
import type { Evidence } from "../matching/evidence.ts";
import { kindOf } from "../matching/level.ts";
import type { Span } from "../matching/needle.ts";
import type { ExactText } from "../ranking/exact-text.ts";
import { marksOf } from "../ranking/marks.ts";
import type { Placed } from "../ranking/tier.ts";
import { bestLines } from "./best-lines.ts";
import { merged, snippetOf } from "./snippet.ts";

const HEAD_LINES = 3;

/** What a hit shows of its file. */
export type Excerpt = Pick<Hit, "snippets" | "moreLines">;

/** Up to `count` snippets of each row. Only those lines are read. */
export async function excerptsOf(
  { view, terms }: Evaluation,
  exactText: ExactText,
  rows: readonly number[],
  count: number,
  signal: AbortSignal | undefined,
): Promise<Excerpt[]> {
  const { snapshot } = view;
  const choices = rows.map((row) => {
    const best = bestLines(marksOf(terms, row), exactText.linesIn(row), count);
    if (best.total > 0) return best;
    const length = Math.min(HEAD_LINES, count, snapshot.rows.lineCount(row));
    return { lines: Array.from({ length }, (_, i) => i + 1), total: 0 };
  });
  const wanted = linesFrom(new Map(rows.map((row, i) => [row, choices[i].lines])));
  const byRow = new Map(rows.map((row) => [row, new Map<number, Snippet>()]));
  for await (const batch of snapshot.read(wanted, { signal })) {
    eachLine(batch, (row, line, bytes) => {
      const find = (text: string): Span[] => {
        const spans = spansOf(terms, (term) => term.spansInLine(text, row));
        return exactText.narrow(spans, row, line, text);
      };
      byRow.get(row)?.set(line, snippetOf(line, bytes, find));
    });
  }
  return choices.map(({ lines, total }, i) => ({
    snippets: lines.map((line) => byRow.get(rows[i])?.get(line)).filter((snippet) => snippet !== undefined),
    ...(total > lines.length && { moreLines: total - lines.length }),
  }));
}

function spansOf(terms: readonly Evidence[], find: (term: Evidence) => Span[]): Span[] {
  return terms.reduce<Span[]>((spans, term) => spans.concat(find(term)), []);
}

export function hitOf(
  { view, terms, paths }: Evaluation,
  placed: Placed,
  excerpt: Excerpt | undefined,
  isExplained: boolean,
): Hit {
  const { row, level } = placed;
  const path = paths.pathOf(row);
  const hit: { -readonly [Field in keyof Hit]: Hit[Field] } = {
    repo: view.snapshot.rows.repository(row),
    path,
    language: paths.language.at(row),
    match: kindOf(level),
    snippets: excerpt?.snippets ?? [],
  };
  const pathHighlights = merged(spansOf(terms, (term) => term.spansInPath(path, row)));
  if (excerpt?.moreLines) hit.moreLines = excerpt.moreLines;
  if (pathHighlights.length > 0) hit.pathHighlights = pathHighlights;
  if (isExplained) hit.signals = placed.explain();
  return hit;
}
