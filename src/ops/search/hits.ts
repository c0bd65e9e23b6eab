import { eachLine, linesFrom } from "../../corpus/line-sets.ts";
import { remotenessOf } from "../../corpus/rows.ts";
import type { Definition } from "../../model/definitions.ts";
import type { Hit, Snippet } from "../../model/page.ts";
import type { Repository } from "../../model/repositories.ts";
import { hitMakerOf, type SortOptions, sortKeyOf } from "../page.ts";
import { LineContexts, merged, snippetOf } from "../snippets.ts";
import type { Evaluation } from "./matching/evaluation.ts";
import { completeSamples } from "./matching/line-scanner.ts";
import { isWhole, kindOf, occurrences, type Span } from "./matching/needle.ts";
import { levelOf, lineOf, marksOf, termOf } from "./ranking/marks.ts";
import type { RankedRow, Tier } from "./ranking/tier.ts";

/** A line's points for each term on it, besides that term's level, and for each level of the query's exact text. */
const PER_TERM = 8;
const PER_EXACT_LEVEL = 2 ** 11;
const FOR_DEFINING = 2 ** 15;
const MOST_POINTS = 2 ** 16;
const POSITIONS = 2 ** 32;

/** The position of each line's first mark, best line first. Points and position share a number, for one native sort. */
function linesByPoints(
  marks: readonly number[],
  exactLines: ReadonlyMap<number, number> | undefined,
  definingLine: number | undefined,
): Float64Array {
  const keys: number[] = [];
  for (let at = 0; at < marks.length; ) {
    const first = at;
    const line = lineOf(marks[first]);
    let points = PER_EXACT_LEVEL * (exactLines?.get(line) ?? 0) + (line === definingLine ? FOR_DEFINING : 0);
    for (; at < marks.length && lineOf(marks[at]) === line; at++) points += PER_TERM + levelOf(marks[at]);
    keys.push((MOST_POINTS - points) * POSITIONS + first);
  }
  return new Float64Array(keys).sort().map((key) => key % POSITIONS);
}

/**
 * The lines of a file that are most worth showing, best first, and how many match in all. Each term's best line comes
 * before others, so that a reader sees why the file is a hit. Room that is left goes only to lines with as many terms as
 * the best: next to `no such file`, a line that holds `no` says nothing.
 */
function bestLines(
  marks: readonly number[],
  exactLines: ReadonlyMap<number, number> | undefined,
  definingLine: number | undefined,
  count: number,
): { lines: number[]; total: number } {
  const firsts = linesByPoints(marks, exactLines, definingLine);
  const wantsAll = count === Number.POSITIVE_INFINITY;
  const isShown: boolean[] = [];
  const withNewTerms: number[] = [];
  const others: number[] = [];
  let termsOfBest = 0;
  for (const first of firsts) {
    const line = lineOf(marks[first]);
    let showsNewTerm = false;
    let at = first;
    for (; at < marks.length && lineOf(marks[at]) === line; at++) {
      showsNewTerm ||= !isShown[termOf(marks[at])];
      isShown[termOf(marks[at])] = true;
    }
    termsOfBest ||= at - first;
    if (showsNewTerm) withNewTerms.push(line);
    else if (wantsAll || (others.length < count && at - first >= termsOfBest)) others.push(line);
  }
  return { lines: withNewTerms.concat(others).slice(0, count), total: firsts.length };
}

const HEAD_LINES = 3;

/** What a hit shows of its file. */
type Excerpt = Pick<Hit, "snippets" | "moreLines">;

/** Up to `count` snippets of each row, the defining line first. Only those lines are read. */
export async function excerptsOf(direct: Tier, ranked: readonly RankedRow[], count: number): Promise<Excerpt[]> {
  const { terms, context } = direct.evaluation;
  const { snapshot } = context.corpus;
  const rows = ranked.map(({ row }) => row);
  await completeSamples(terms, rows);
  const choices = ranked.map(({ row, definition }) => {
    const best = bestLines(marksOf(terms, row), direct.exactText.linesIn(row), definition?.line, count);
    if (best.total > 0) return best;
    const length = Math.min(HEAD_LINES, count, snapshot.rows.lineCount(row));
    return { lines: Array.from({ length }, (_, i) => i + 1), total: 0 };
  });
  const linesByRow = new Map(rows.map((row, i) => [row, choices[i].lines]));
  const definitions = await context.outlines.definitionsAround(linesByRow);
  const keepInRegion = terms.some(({ term }) => term.isSymbol)
    ? undefined
    : await context.regionFilter?.spanFilterFor(rows);
  const contexts = new Map(
    Array.from(definitions, ([row, found]) => [row, new LineContexts(found, linesByRow.get(row) ?? [])]),
  );
  const finders = new Map(rows.map((row) => [row, terms.map((term) => term.finderIn(row))]));
  const byRow = new Map(rows.map((row) => [row, new Map<number, Snippet>()]));
  for await (const batch of snapshot.read(linesFrom(linesByRow), { signal: context.signal })) {
    eachLine(batch, (row, line, bytes, offset) => {
      const find = (text: string): Span[] => {
        const spans = spansOf(finders.get(row) ?? [], (findTerm) => findTerm(text));
        return direct.exactText.narrow(keepInRegion?.(spans, row, offset, text) ?? spans, row, line, text);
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

export function hitsOf(
  { corpus, terms }: Evaluation,
  ranked: readonly RankedRow[],
  excerpts: readonly Excerpt[],
): Hit[] {
  const hitAt = hitMakerOf(corpus);
  return ranked.map(({ row, level, signals }, i) => {
    const excerpt = excerpts.at(i);
    const hit: { -readonly [Field in keyof Hit]: Hit[Field] } = hitAt(row, kindOf(level), excerpt?.snippets ?? []);
    const pathHighlights = merged(spansOf(terms, (term) => term.spansInPath(hit.path, row)));
    if (excerpt?.moreLines) hit.moreLines = excerpt.moreLines;
    if (pathHighlights.length > 0) hit.pathHighlights = pathHighlights;
    if (signals) hit.signals = signals;
    return hit;
  });
}

/** What one repository's matching files add up to. */
interface Tally {
  readonly repository: Repository;
  readonly remoteness: number;
  files: number;
  level: number;
  key: number;
}

/** A hit for each repository that has a matching file: by their number, by the newest of them, or by their total size. */
export function repositoryHits({ evaluation: { corpus }, rows, levels }: Tier, options: SortOptions): Hit[] {
  const keyOf = sortKeyOf(corpus, options) ?? (() => 1);
  const tallies: Tally[] = [];
  for (const row of rows) {
    const repository = corpus.repositoryOf(row);
    if (tallies.at(-1)?.repository !== repository)
      tallies.push({ repository, remoteness: remotenessOf(repository), files: 0, level: 0, key: 0 });
    const tally = tallies[tallies.length - 1];
    tally.files++;
    tally.level = Math.max(tally.level, levels[row]);
    tally.key = options.sort === "date" ? Math.max(tally.key, keyOf(row)) : tally.key + keyOf(row);
  }
  return tallies
    .sort((a, b) => b.key - a.key || a.remoteness - b.remoteness)
    .map(({ repository: { name, url }, files, level }) => ({
      repo: name,
      path: "",
      language: null,
      ...(url && { url }),
      match: kindOf(level),
      snippets: [],
      files,
    }));
}
