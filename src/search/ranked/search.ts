import { DowseError } from "../../model/errors.ts";
import type { Omission, Page } from "../../model/page.ts";
import type { CallOptions, View } from "../../model/view.ts";
import { parseQuery } from "../../query/parser.ts";
import { leavesOf, type Query } from "../../query/query.ts";
import { Evaluation } from "./matching/evaluation.ts";
import { mannerOf } from "./matching/evidence.ts";
import { Regex } from "./matching/needle.ts";
import { correctionsOf, styleNotices } from "./page/corrections.ts";
import { cursorFor, offsetOf } from "./page/cursor.ts";
import { howToQuote, pastedExclusionNotices } from "./page/exclusions.ts";
import { facetsOf } from "./page/facets.ts";
import { excerptsOf, hitOf } from "./page/hits.ts";
import { ExactText } from "./ranking/exact-text.ts";
import { Tier } from "./ranking/tier.ts";

const DEFAULT_LIMIT = 20;
const DEFAULT_SNIPPETS = 3;
const UNPARSED_NOTICE =
  "not all definitions are known yet, so the order may still change; `dowse index` completes them";

export interface FilesOptions extends Pick<CallOptions, "signal" | "onNotice"> {
  /** The most hits on the page, or 0 for all. By default 20 for a search, and all for files. */
  readonly limit?: number;
  /** The `next` of the previous page of the same search. */
  readonly cursor?: string | null;
  /** No other styles and no typos. */
  readonly exact?: boolean;
  /** Look for typos only if nothing matches directly. */
  readonly typosAsLastResort?: boolean;
  /** Give each hit its `signals`. */
  readonly explain?: boolean;
}

export interface SearchOptions extends FilesOptions {
  /** The most snippets per hit, or 0 for every matching line. Default: 3. */
  readonly snippets?: number;
}

/** What sets a search of file names apart from a search of text. */
interface Job {
  readonly isPathOnly: boolean;
  readonly limit: number;
  readonly snippets: number;
}

/** A page of the files whose text or path matches a query, best first. */
export async function search(view: View, source: string, options: SearchOptions = {}): Promise<Page> {
  const query = checkedQuery(source, false);
  const limit = countOf("limit", options.limit ?? DEFAULT_LIMIT);
  const snippets = countOf("snippets", options.snippets ?? DEFAULT_SNIPPETS);
  return answer(view, source, query, { isPathOnly: false, limit, snippets }, options);
}

/** A page of the files whose path matches a query: best first, or in the order of paths if it has no term. */
export async function findFiles(view: View, source: string, options: FilesOptions = {}): Promise<Page> {
  const limit = countOf("limit", options.limit ?? 0);
  return answer(view, source, checkedQuery(source, true), { isPathOnly: true, limit, snippets: 0 }, options);
}

function countOf(name: string, value: number): number {
  if (Number.isInteger(value) && value >= 0) return value || Number.POSITIVE_INFINITY;
  throw new DowseError("bad-argument", `${name} must be a whole number, or 0 for all, not ${value}`);
}

/** Refuses a query that no tree could answer. It needs no view, so nobody waits for an index only to be refused. */
export function checkedQuery(source: string, isPathOnly: boolean): Query {
  const query = parseQuery(source);
  const leaves = leavesOf(query.condition);
  if (!isPathOnly && leaves.length > 0 && leaves.every(({ isExcluded }) => isExcluded)) {
    const remedy = `add a term to find, or ${howToQuote(source.trim())} to search for that text`;
    throw new DowseError("bad-query", `the query only excludes; ${remedy}`);
  }
  for (const { leaf } of leaves) {
    const value = leaf.kind === "term" ? leaf : leaf.value;
    if (typeof value !== "string" && value.form === "regex") new Regex(value.text, "sensitive");
  }
  if (query.settings.type === "repo") {
    throw new DowseError("bad-query", "type:repo applies to named repositories, not to a directory; search without it");
  }
  return query;
}

async function omissionsOf({
  view: { snapshot, prefix, scope },
  needsOutlines,
  allOutlines,
}: Evaluation): Promise<Omission[]> {
  const unread = snapshot.rows.omissions
    .filter(({ path }) => `${path}/`.startsWith(prefix))
    .map(({ path, reason }) => ({ path: path.slice(prefix.length) || ".", reason }));
  return needsOutlines ? unread.concat((await allOutlines.faults(scope)).omissions) : unread;
}

async function answer(view: View, source: string, query: Query, job: Job, options: FilesOptions): Promise<Page> {
  const { signal, onNotice, cursor, exact = false, explain = false } = options;
  signal?.throwIfAborted();
  const { isPathOnly } = job;
  const question = JSON.stringify([source, view.root, view.prefix, exact, isPathOnly]);
  const start = cursor ? offsetOf(question, cursor) : 0;
  const end = start + job.limit;
  const manner = mannerOf(query, exact, isPathOnly);
  const evaluation = new Evaluation(view, query, manner, signal);
  const exactText = new ExactText(evaluation, signal);

  // Direct matches are ranked before typos are looked up, so their order cannot depend on whether they are.
  const direct = await Tier.direct(evaluation);
  const first = await direct.ranked(exactText, start, end, explain);
  if (onNotice && start === 0) {
    const pasted = isPathOnly ? [] : await pastedExclusionNotices(evaluation, source, signal);
    for (const notice of [...evaluation.complaints, ...pasted, ...styleNotices(evaluation, direct)]) onNotice(notice);
  }

  const allowsTypos = !exact && !(options.typosAsLastResort && direct.size > 0);
  const typos = allowsTypos && direct.size < end ? await Tier.typos(evaluation, direct) : undefined;
  const rest = await typos?.ranked(exactText, Math.max(0, start - direct.size), end - direct.size, explain);

  const placed = first.concat(rest ?? []);
  if (evaluation.outlines.unparsed > 0) onNotice?.(UNPARSED_NOTICE);
  const excerpts = isPathOnly ? [] : await excerptsOf(evaluation, exactText, placed, job.snippets, signal);
  const hasMore = typos
    ? end < direct.size + typos.size
    : end < direct.size || (allowsTypos && evaluation.mayHaveTypos);
  return {
    query: source,
    total: { direct: direct.size, typo: typos?.size ?? null },
    corrections: typos ? correctionsOf(evaluation, typos) : [],
    hits: placed.map((hit, i) => hitOf(evaluation, hit, excerpts[i])),
    facets: facetsOf(view.snapshot.rows, evaluation.paths, (direct.size === 0 && typos ? typos : direct).rows),
    omissions: await omissionsOf(evaluation),
    next: hasMore ? cursorFor(question, end) : null,
  };
}
