// Definitions from the index and from drafts, side by side.

import type { Located } from "../../corpus/outlines.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import type { Definition } from "../../model/definitions.ts";
import { compareRanks } from "../page.ts";
import { traitsOfPath } from "../search/paths/traits.ts";
import type { Draft } from "./draft.ts";
import { linesOfDefinitions } from "./find-definitions.ts";
import { demotionOf } from "./name-page.ts";
import { type Encoding, type FilePlace, LinePositions } from "./place.ts";

export interface EditorOptions extends Pick<CallOptions, "signal"> {
  /** By path, relative to the directory searched. Each stands in for the file at its path. */
  readonly drafts?: ReadonlyMap<string, Draft>;
  /** Default: "utf-16". */
  readonly encoding?: Encoding;
}

export interface Found {
  readonly path: string;
  readonly definition: Definition;
  /** A row of the corpus, or a draft. */
  readonly source: number | Draft;
}

export const pathOfRow = (corpus: Corpus, row: number): string =>
  corpus.snapshot.rows.paths[row].slice(corpus.prefix.length);

/** Those stored definitions whose files have no draft, and those that `definitionsIn` picks of each draft. */
export async function withDrafts(
  corpus: Corpus,
  stored: readonly Located[],
  { drafts }: EditorOptions,
  definitionsIn: (draft: Draft) => Promise<readonly Definition[]>,
): Promise<Found[]> {
  const found: Found[] = stored
    .map(({ row, definition }) => ({ path: pathOfRow(corpus, row), definition, source: row }))
    .filter(({ path }) => !drafts?.has(path));
  for (const [path, draft] of drafts ?? []) {
    for (const definition of await definitionsIn(draft)) found.push({ path, definition, source: draft });
  }
  return found;
}

/** 1 in a test, or a vendored or generated file. */
export const demotionOfFound = (corpus: Corpus, { path, source }: Found): number =>
  typeof source === "number" ? demotionOf(corpus, source) : Number(traitsOfPath(corpus.prefix + path) !== 0);

/** In the order of some numbers, the lower first, and then of path and line. */
export function orderedBy(found: readonly Found[], rankOf: (one: Found) => number[]): Found[] {
  const byPlace = (a: Found, b: Found): number =>
    a.path === b.path ? a.definition.line - b.definition.line : a.path < b.path ? -1 : 1;
  return found
    .map((one) => ({ one, rank: rankOf(one) }))
    .sort((a, b) => compareRanks(a.rank, b.rank) || byPlace(a.one, b.one))
    .map(({ one }) => one);
}

export async function placesOf(corpus: Corpus, found: readonly Found[], options: EditorOptions): Promise<FilePlace[]> {
  const { encoding = "utf-16", signal } = options;
  const stored = found.flatMap(({ source, definition }) =>
    typeof source === "number" ? { row: source, definition } : [],
  );
  const lineOf = await linesOfDefinitions(corpus, stored, signal);
  const byLine = new Map<Buffer, LinePositions>();
  return found.map(({ path, definition, source }) => {
    if (typeof source !== "number") return { path, ...source.placeOf(definition, encoding) };
    const bytes = lineOf({ row: source, definition });
    const positions = byLine.get(bytes) ?? new LinePositions(definition.line, bytes, encoding);
    byLine.set(bytes, positions);
    return { path, ...positions.placeOfDefinition(definition) };
  });
}
