import { eachLine, linesFrom } from "../../corpus/line-sets.ts";
import { type LocatedDefinition, OutlineLookup } from "../../corpus/outlines.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import type { Page, Snippet } from "../../model/page.ts";
import { NameLookup, type NameMatch } from "./name-lookup.ts";
import { correctionsOf, type NameOptions, namePage, nameSnippet } from "./name-page.ts";
import { orderDefinitions } from "./order.ts";
import { noticeSimilarNames } from "./similar-names.ts";

/** Reads the lines that the names of some definitions are on. */
export async function linesOfDefinitions(
  corpus: Corpus,
  found: Iterable<LocatedDefinition>,
  signal?: AbortSignal,
): Promise<(one: LocatedDefinition) => Buffer> {
  const wanted = new Map<number, Set<number>>();
  for (const { row, definition } of found) wanted.set(row, (wanted.get(row) ?? new Set<number>()).add(definition.line));
  const lines = linesFrom(new Map(Array.from(wanted, ([row, numbers]) => [row, [...numbers]])));
  const texts = new Map<string, Buffer>();
  for await (const batch of corpus.snapshot.read(lines, { signal })) {
    eachLine(batch, (row, line, bytes) => texts.set(`${row} ${line}`, bytes));
  }
  return ({ row, definition }) => texts.get(`${row} ${definition.line}`) as Buffer;
}

async function snippetsOf(
  corpus: Corpus,
  byRow: ReadonlyMap<number, readonly NameMatch[]>,
  signal?: AbortSignal,
): Promise<Map<number, Snippet[]>> {
  const lineOf = await linesOfDefinitions(corpus, [...byRow.values()].flat(), signal);
  const snippetOf = ({ row, definition }: NameMatch): Snippet => {
    const { line, name, column } = definition;
    return { ...nameSnippet(line, lineOf({ row, definition }), name, [column - 1]), defines: definition };
  };
  return new Map(Array.from(byRow, ([row, found]) => [row, found.map(snippetOf)]));
}

/** A page of the files that define a name, or else the nearest names that are defined. */
export async function findDefinitions(
  corpus: Corpus,
  typed: string,
  options: NameOptions & Pick<CallOptions, "onNotice"> = {},
): Promise<Page> {
  const outlines = new OutlineLookup(corpus, options.signal);
  const resolved = await new NameLookup(corpus, outlines).find(typed, options.exact ?? false);
  const found = orderDefinitions(corpus, resolved, { from: options.from, distanceOf: ({ edits }) => edits });
  if (found.length === 0) await noticeSimilarNames(corpus, typed, options);
  const byRow = new Map<number, NameMatch[]>();
  for (const one of found) {
    if (byRow.has(one.row)) byRow.get(one.row)?.push(one);
    else byRow.set(one.row, [one]);
  }
  return namePage(
    corpus,
    {
      question: "def",
      typed,
      match: found[0]?.match ?? "word",
      corrections: correctionsOf(typed, found),
      omissions: (await outlines.faults(corpus.scope)).omissions,
      ranks: new Map(Array.from(byRow.keys(), (row, position) => [row, [position]])),
      snippetsOf: (rows) => snippetsOf(corpus, new Map(rows.map((row) => [row, byRow.get(row) ?? []])), options.signal),
    },
    options,
  );
}
