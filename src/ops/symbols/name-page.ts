// The page of `def`, `refs` and `match`, which find all their files first and then read snippets for one page of them.

import type { ScopeOptions } from "../../corpus/branches.ts";
import { omissionsOf, remotenessOf } from "../../corpus/rows.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import type { Correction, MatchKind, Omission, Page, Snippet } from "../../model/page.ts";
import { pathFromBytes } from "../../text/paths.ts";
import { compareRanks, countOf, hitMakerOf, type SortOptions, sortKeyOf } from "../page.ts";
import { cursorFor, offsetOf } from "../search/page/cursor.ts";
import { facetsOf } from "../search/page/facets.ts";
import { snippetOf, WINDOW_BYTES } from "../search/page/snippet.ts";
import { pathTableOf } from "../search/paths/path-table.ts";
import type { NameMatch } from "./name-lookup.ts";
import type { FromOptions } from "./order.ts";

export interface NameOptions extends ScopeOptions, FromOptions, SortOptions, Pick<CallOptions, "signal"> {
  /** The most files on the page. Default: 0, for all. */
  readonly limit?: number;
  /** The `next` of the previous page of the same question. */
  readonly cursor?: string | null;
  /** No other styles and no nearest names. */
  readonly exact?: boolean;
}

export interface RankedFiles {
  /** Tells this question from others about the same text, so that a cursor fits only its own. */
  readonly question: string;
  readonly typed: string;
  readonly match: MatchKind;
  readonly corrections: readonly Correction[];
  readonly omissions: readonly Omission[];
  /** The files found, each with numbers by which it is ordered, the lower first. */
  readonly ranks: ReadonlyMap<number, readonly number[]>;
  snippetsOf(rows: readonly number[]): Promise<ReadonlyMap<number, readonly Snippet[]>>;
}

export function correctionsOf(term: string, found: readonly NameMatch[]): Correction[] {
  const byWord = new Map<string, { edits: number; rows: Set<number> }>();
  for (const { correction, edits, row } of found) {
    if (correction)
      byWord.set(correction, { edits, rows: (byWord.get(correction)?.rows ?? new Set<number>()).add(row) });
  }
  return Array.from(byWord, ([word, { edits, rows }]) => ({ term, word, edits, files: rows.size })).sort(
    (a, b) => a.edits - b.edits || b.files - a.files || (a.word < b.word ? -1 : 1),
  );
}

export async function namePage(corpus: Corpus, answer: RankedFiles, options: NameOptions): Promise<Page> {
  const { limit = 0, cursor, exact, branches = [], sort = "relevance" } = options;
  const { typed, match, ranks } = answer;
  const question = JSON.stringify([
    answer.question,
    typed,
    corpus.root,
    corpus.prefix,
    !!exact,
    branches,
    options.where,
    options.from,
    sort,
  ]);
  const start = cursor ? offsetOf(question, cursor) : 0;
  const end = start + countOf("limit", limit);
  const keyOf = sortKeyOf(corpus, options);
  const ordered = Array.from(
    ranks,
    ([row, rank]) => [row, keyOf ? [-keyOf(row)] : [...rank, remotenessOf(corpus.repositoryOf(row))]] as const,
  ).sort(([a, first], [b, second]) => compareRanks(first, second) || a - b);
  const rows = ordered.slice(start, end).map(([row]) => row);
  const snippets = await answer.snippetsOf(rows);
  const hitAt = hitMakerOf(corpus);
  const hits = rows.map((row) => hitAt(row, match, snippets.get(row) ?? []));
  return {
    query: typed,
    total:
      match === "typo"
        ? { direct: 0, typo: ranks.size }
        : { direct: ranks.size, typo: ranks.size > 0 || exact ? null : 0 },
    corrections: answer.corrections,
    hits,
    facets: facetsOf(corpus, pathTableOf(corpus), Uint32Array.from(ranks.keys()).sort()),
    omissions: [...omissionsOf(corpus), ...answer.omissions],
    next: end < ranks.size ? cursorFor(question, end) : null,
  };
}

/** A line, without its end, in which a name is highlighted at each of some ascending byte offsets. */
export function nameSnippet(line: number, whole: Buffer, name: string, offsets: readonly number[]): Snippet {
  // A minified line is asked for once for each of its definitions, so only what can be shown is decoded.
  const start = Math.max(0, offsets[0] - WINDOW_BYTES);
  const bytes = whole.subarray(start, offsets[offsets.length - 1] + WINDOW_BYTES);
  const snippet = snippetOf(line, bytes, (text) => {
    let [byte, unit] = [0, 0];
    return offsets.map((offset) => {
      const next = offset - start;
      unit += text.length === bytes.length ? next - byte : pathFromBytes(bytes.subarray(byte, next)).length;
      byte = next;
      return [unit, Math.min(text.length, unit + name.length)];
    });
  });
  return start === 0 ? snippet : { ...snippet, column: snippet.column + start };
}
