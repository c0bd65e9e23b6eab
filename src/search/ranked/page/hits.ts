import type { Hit, Snippet } from "../../../model/page.ts";
import type { Evaluation } from "../matching/evaluation.ts";
import { kindOf } from "../matching/level.ts";
import { eachLine, linesFrom } from "../matching/line-sets.ts";
import type { ExactText } from "../ranking/exact-text.ts";
import { marksOf } from "../ranking/marks.ts";
import { bestLines } from "./best-lines.ts";
import { merged, snippetOf } from "./snippet.ts";

const HEAD_LINES = 3;

/** A row that is on the page. */
export interface Placed {
  readonly row: number;
  readonly level: number;
  readonly signals: Hit["signals"];
}

async function readSnippets(
  { view, terms }: Evaluation,
  wanted: ReadonlyMap<number, readonly number[]>,
  signal: AbortSignal | undefined,
): Promise<Map<number, Map<number, Snippet>>> {
  const snippets = new Map(Array.from(wanted.keys(), (row) => [row, new Map<number, Snippet>()]));
  for await (const batch of view.snapshot.read(linesFrom(wanted), { signal })) {
    eachLine(batch, (row, line, bytes) => {
      const snippet = snippetOf(line, bytes, (text) => terms.flatMap((term) => term.spansInLine(text, row)));
      snippets.get(row)?.set(line, snippet);
    });
  }
  return snippets;
}

/** The page's hits, each with up to `snippetCount` snippets. Only those lines are read. */
export async function hitsOf(
  evaluation: Evaluation,
  exactText: ExactText,
  placed: readonly Placed[],
  snippetCount: number,
  signal: AbortSignal | undefined,
): Promise<Hit[]> {
  const { terms, paths } = evaluation;
  const { rows } = evaluation.view.snapshot;
  const choices = placed.map(({ row }) => {
    if (snippetCount === 0) return { lines: [], total: 0 };
    const best = bestLines(marksOf(terms, row), exactText.linesIn(row), snippetCount);
    if (best.total > 0) return best;
    const length = Math.min(HEAD_LINES, snippetCount, rows.lineCount(row));
    return { lines: Array.from({ length }, (_, i) => i + 1), total: 0 };
  });
  const snippets = await readSnippets(evaluation, new Map(placed.map(({ row }, i) => [row, choices[i].lines])), signal);
  return placed.map(({ row, level, signals }, i) => {
    const { lines, total } = choices[i];
    const path = paths.pathOf(row);
    const pathHighlights = merged(terms.flatMap((term) => term.spansInPath(path, row)));
    return {
      repo: rows.repository(row),
      path,
      language: paths.language.at(row),
      match: kindOf(level),
      snippets: lines.flatMap((line) => snippets.get(row)?.get(line) ?? []),
      ...(total > lines.length && { moreLines: total - lines.length }),
      ...(pathHighlights.length > 0 && { pathHighlights }),
      ...(signals && { signals }),
    };
  });
}
