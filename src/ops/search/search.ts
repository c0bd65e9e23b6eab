import { advised, DowseError } from "../../base/errors.ts";
import { NEEDS_NAMED } from "../../corpus/branches.ts";
import type { Corpus } from "../../model/corpus.ts";
import { DEFAULT_HITS } from "../../model/limits.ts";
import type { Page } from "../../model/page.ts";
import { parseQuery } from "../../query/parser.ts";
import { leavesOf } from "../../query/query.ts";
import type { Asked } from "../operation.ts";
import { countOf, facetsOf, type PageOptions, pageRangeOf } from "../page.ts";
import { excerptsOf, hitsOf, repositoryHits } from "./hits.ts";
import { Evaluation } from "./matching/evaluation.ts";
import { correctionsOf, noticesOf, quoting } from "./notices.ts";
import { withBranchesAsked } from "./paths/filters.ts";
import { type QueryPlan, repositoriesFor } from "./plan.ts";
import { planQuery } from "./planner.ts";
import { Tier } from "./ranking/tier.ts";

const DEFAULT_SNIPPETS = 3;
const UNPARSED = "not all definitions are known yet, so the order may still change";

export interface FilesOptions extends PageOptions {
  /** Look for typos only if nothing matches directly. */
  readonly typosAsLastResort?: boolean;
  /** Give each hit its `signals`. */
  readonly explain?: boolean;
}

export interface SearchOptions extends FilesOptions {
  /** The most snippets per hit, or 0 for every matching line. Default: 3. */
  readonly snippets?: number;
}

/** With its defaults filled in. */
type Question = Asked<SearchOptions> & { readonly snippets: number };

/** A page of the files whose text or path matches a query, best first. */
export const prepareSearch = ({ limit = DEFAULT_HITS, snippets = DEFAULT_SNIPPETS, ...rest }: Asked<SearchOptions>) =>
  prepare({ ...rest, limit, snippets }, false);

/** The same by paths alone. A query without a term lists them in their order. */
export const prepareFiles = ({ q = "", ...rest }: Partial<Asked<FilesOptions>>) =>
  prepare({ ...rest, q, snippets: 0 }, true);

function prepare(question: Question, isPathOnly: boolean) {
  const query = parseQuery(question.q);
  const leaves = leavesOf(query.condition);
  if (!isPathOnly && query.settings.type !== "repo" && leaves.length > 0 && leaves.every((leaf) => leaf.isExcluded)) {
    const remedy = quoting("or, to search for that text", question.q.trim());
    throw new DowseError("bad-query", "the query only excludes; add a term to find", { remedy });
  }
  const plan = planQuery(query, { exact: question.exact, isPathOnly });
  countOf("limit", question.limit ?? 0);
  const snippets = countOf("snippets", question.snippets);
  return {
    filter: () => repositoriesFor(plan.condition),
    run: (corpus: Corpus) => answer(withBranchesAsked(corpus, plan.condition), plan, { ...question, snippets }),
  };
}

/** What a page holds of all hits, from one position up to another. */
interface Slice extends Pick<Page, "hits" | "total"> {
  readonly typos: Tier | undefined;
  readonly hasMore: boolean;
}

async function fileSlice(direct: Tier, start: number, end: number, question: Question): Promise<Slice> {
  const { evaluation } = direct;
  // Direct matches are ranked before typos are looked up, so their order cannot depend on whether they are.
  const first = await direct.ranked(start, end, question);
  const allowsTypos = !question.exact && !(question.typosAsLastResort && direct.size > 0);
  const typos = allowsTypos && direct.size < end ? await direct.typos() : undefined;
  const rest = await typos?.ranked(Math.max(0, start - direct.size), end - direct.size, question);
  const ranked = first.concat(rest ?? []);
  if (evaluation.context.outlines.unparsed > 0)
    question.onNotice?.(advised(UNPARSED, { command: "`dowse index` completes them" }, question.audience));
  const excerpts = evaluation.plan.isPathOnly ? [] : await excerptsOf(direct, ranked, question.snippets);
  return {
    hits: hitsOf(evaluation, ranked, excerpts),
    total: { direct: direct.size, typo: typos?.size ?? null },
    typos,
    hasMore: typos ? end < direct.size + typos.size : end < direct.size || (allowsTypos && evaluation.mayHaveTypos),
  };
}

/** Typos count only where no repository matches without them. */
async function repositorySlice(direct: Tier, start: number, end: number, question: Question): Promise<Slice> {
  const typos = direct.size === 0 && !question.exact ? await direct.typos() : undefined;
  const hits = repositoryHits(typos ?? direct, question);
  const total = typos ? { direct: 0, typo: hits.length } : { direct: hits.length, typo: null };
  return { hits: hits.slice(start, end), total, typos, hasMore: end < hits.length };
}

async function answer(corpus: Corpus, plan: QueryPlan, question: Question): Promise<Page> {
  const { q, signal, onNotice } = question;
  signal?.throwIfAborted();
  const listsRepositories = plan.settings.type === "repo";
  if (listsRepositories && corpus.root !== "") {
    const problem = "type:repo applies to named repositories, not to a directory";
    throw new DowseError("bad-query", problem, { remedy: NEEDS_NAMED });
  }
  const { start, end, next } = pageRangeOf(corpus, [q, plan.isPathOnly], question);
  const evaluation = new Evaluation(corpus, plan, signal);
  const direct = await Tier.direct(evaluation);
  if (onNotice && start === 0) for (const notice of await noticesOf(direct, q, question)) onNotice(notice);
  const slice = listsRepositories ? repositorySlice : fileSlice;
  const { hits, total, typos, hasMore } = await slice(direct, start, end, question);
  return {
    query: q,
    total,
    corrections: typos ? correctionsOf(typos) : [],
    hits,
    facets: facetsOf(corpus, (direct.size === 0 && typos ? typos : direct).rows),
    omissions: await evaluation.omissions(),
    next: next(hasMore),
  };
}
