import { advised, DowseError } from "../../base/errors.ts";
import { NEEDS_NAMED, type ScopeOptions } from "../../corpus/branches.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import { DEFAULT_HITS } from "../../model/limits.ts";
import type { Hit, Page } from "../../model/page.ts";
import { parseQuery } from "../../query/parser.ts";
import { leavesOf } from "../../query/query.ts";
import type { Prepared } from "../operation.ts";
import { countOf, type SortOptions } from "../page.ts";
import { Evaluation } from "./matching/evaluation.ts";
import { cursorFor, offsetOf } from "./page/cursor.ts";
import { facetsOf } from "./page/facets.ts";
import { excerptsOf, hitsOf, repositoryHits } from "./page/hits.ts";
import { correctionsOf, pastedExclusionNotices, quoting, styleNotices } from "./page/notices.ts";
import { withBranchesAsked } from "./paths/filters.ts";
import { type QueryPlan, repositoriesFor } from "./plan.ts";
import { planQuery } from "./planner.ts";
import { Tier } from "./ranking/tier.ts";

const DEFAULT_SNIPPETS = 3;
const UNPARSED = "not all definitions are known yet, so the order may still change";

export interface FilesOptions extends ScopeOptions, SortOptions, Pick<CallOptions, "signal" | "onNotice" | "audience"> {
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

/** A search that has been checked and planned. */
interface Job {
  readonly source: string;
  readonly plan: QueryPlan;
  readonly limit: number;
  readonly snippets: number;
}

/**
 * A page of the files whose text or path matches a query, best first. With `isPathOnly` only paths count, and a query
 * without a term lists them in their order.
 */
export function prepareSearch(source: string, options: SearchOptions & { readonly all?: boolean }, isPathOnly = false) {
  const query = parseQuery(source);
  const leaves = leavesOf(query.condition);
  const listsRepositories = query.settings.type === "repo";
  if (!isPathOnly && !listsRepositories && leaves.length > 0 && leaves.every(({ isExcluded }) => isExcluded)) {
    const remedy = quoting("or, to search for that text", source.trim());
    throw new DowseError("bad-query", "the query only excludes; add a term to find", { remedy });
  }
  const plan = planQuery(query, { exact: options.exact, isPathOnly });
  if (listsRepositories && !options.all) {
    throw new DowseError("bad-query", "type:repo applies to named repositories, not to a directory", {
      remedy: NEEDS_NAMED,
    });
  }
  const limit = countOf("limit", options.limit ?? (isPathOnly ? 0 : DEFAULT_HITS));
  const snippets = isPathOnly ? 0 : countOf("snippets", options.snippets ?? DEFAULT_SNIPPETS);
  return {
    filter: () => repositoriesFor(plan.condition),
    run: (corpus: Corpus, call?: CallOptions) =>
      answer(corpus, { source, plan, limit, snippets }, { ...options, ...call }),
  } satisfies Prepared<Page>;
}

/** What a page holds of all hits, from one position up to another. */
interface Slice {
  readonly hits: Hit[];
  readonly total: Page["total"];
  readonly typos: Tier | undefined;
  readonly hasMore: boolean;
}

async function fileSlice(
  evaluation: Evaluation,
  direct: Tier,
  start: number,
  job: Job,
  options: FilesOptions,
): Promise<Slice> {
  const end = start + job.limit;
  // Direct matches are ranked before typos are looked up, so their order cannot depend on whether they are.
  const first = await direct.ranked(start, end, options);
  const allowsTypos = !options.exact && !(options.typosAsLastResort && direct.size > 0);
  const typos = allowsTypos && direct.size < end ? await Tier.typos(evaluation, direct) : undefined;
  const rest = await typos?.ranked(Math.max(0, start - direct.size), end - direct.size, options);
  const ranked = first.concat(rest ?? []);
  if (evaluation.searcher.outlines.unparsed > 0)
    options.onNotice?.(advised(UNPARSED, { command: "`dowse index` completes them" }, options.audience));
  const excerpts = job.plan.isPathOnly ? [] : await excerptsOf(evaluation, direct.exactText, ranked, job.snippets);
  return {
    hits: hitsOf(evaluation, ranked, excerpts),
    total: { direct: direct.size, typo: typos?.size ?? null },
    typos,
    hasMore: typos ? end < direct.size + typos.size : end < direct.size || (allowsTypos && evaluation.mayHaveTypos),
  };
}

/** Typos count only where no repository matches without them. */
async function repositorySlice(
  evaluation: Evaluation,
  direct: Tier,
  start: number,
  end: number,
  options: FilesOptions,
): Promise<Slice> {
  const typos = direct.size === 0 && !options.exact ? await Tier.typos(evaluation, direct) : undefined;
  const hits = repositoryHits(evaluation.corpus, typos ?? direct, options);
  return {
    hits: hits.slice(start, end),
    total: typos ? { direct: 0, typo: hits.length } : { direct: hits.length, typo: null },
    typos,
    hasMore: end < hits.length,
  };
}

async function answer(given: Corpus, job: Job, options: FilesOptions): Promise<Page> {
  const { signal, onNotice, cursor, exact = false, sort = "relevance" } = options;
  signal?.throwIfAborted();
  const { source, plan } = job;
  const { isPathOnly } = plan;
  const corpus = withBranchesAsked(given, plan.condition);
  const question = JSON.stringify([
    source,
    corpus.root,
    corpus.prefix,
    exact,
    isPathOnly,
    sort,
    options.where,
    options.branches,
  ]);
  const start = cursor ? offsetOf(question, cursor) : 0;
  const end = start + job.limit;
  const evaluation = new Evaluation(corpus, plan, signal);
  const direct = await Tier.direct(evaluation);
  if (onNotice && start === 0) {
    const pasted = isPathOnly ? [] : await pastedExclusionNotices(evaluation, source, options);
    for (const notice of [...evaluation.complaints(options.audience), ...pasted, ...styleNotices(evaluation, direct)])
      onNotice(notice);
  }
  const { hits, total, typos, hasMore } = await (plan.settings.type === "repo"
    ? repositorySlice(evaluation, direct, start, end, options)
    : fileSlice(evaluation, direct, start, job, options));
  return {
    query: source,
    total,
    corrections: typos ? correctionsOf(evaluation, typos) : [],
    hits,
    facets: facetsOf(corpus, evaluation.paths, (direct.size === 0 && typos ? typos : direct).rows),
    omissions: await evaluation.omissions(),
    next: hasMore ? cursorFor(question, end) : null,
  };
}
