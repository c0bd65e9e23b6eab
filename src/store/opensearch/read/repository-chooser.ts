// Applies a `RepositoryFilter`. OpenSearch is asked for its words, so the rows of a repository that lacks them are never fetched.
import { memoized } from "../../../base/memoized.ts";
import type { Plan } from "../../../model/plan.ts";
import type { Repository } from "../../../model/repositories.ts";
import type { RepositoryFilter } from "../../../model/repository-filter.ts";
import { keyPiecesOf } from "../../../text/words.ts";
import type { Head } from "../catalog/catalog.ts";
import { allOf, among, anyOf, type Cluster, type DslQuery, not, search } from "../connection/cluster.ts";
import type { PackKind } from "../format/word-blocks.ts";
import { ANY_WORD, keysContaining, MAX_ALTERNATIVES, queryOfLeaf, queryOfWord, rarest } from "./word-queries.ts";

/** `search.max_buckets` allows 65,535. A word that more repositories have rules none out. */
const MAX_BUCKETS = 30_000;
/** Each is a request, and a repository that has so many of a plan's words mostly has the others. */
const MAX_FRAGMENTS = 3;
const MAX_KEYS = 4;
/** Nearly every repository has a word that starts with fewer. */
const MIN_PREFIX_CHARS = 3;
/** What a repository counts for in the budget besides its files: each has packs to name in every request. */
const FILES_PER_REPOSITORY = 50;

/** A repository that has a head. */
export interface PublishedRepository {
  readonly tag: string;
  readonly head: Head;
  readonly repository: Repository;
}

/** A filter whose words have become queries. */
type Test =
  | Extract<RepositoryFilter, { kind: "language" | "repositories" }>
  | { readonly kind: "words"; readonly query: DslQuery }
  | { readonly kind: "and" | "or"; readonly of: readonly Test[] };

const ALWAYS: Test = { kind: "and", of: [] };
const ofKind = (kind: PackKind): DslQuery => ({ term: { kind } });
const words = (query: DslQuery): Test => (query === ANY_WORD ? ALWAYS : { kind: "words", query });

function testOfPlan(plan: Plan, inPaths: boolean): Test {
  if (plan.kind === "none") return { kind: "or", of: [] };
  if ("of" in plan) {
    const parts = plan.kind === "or" ? plan.of : rarest(plan.of, MAX_FRAGMENTS);
    return { kind: plan.kind, of: parts.map((part) => testOfPlan(part, inPaths)) };
  }
  const query = plan.kind === "fragment" ? queryOfLeaf(plan) : ANY_WORD;
  return words(inPaths && query !== ANY_WORD ? allOf([query, ofKind("paths")]) : query);
}

const isShortPrefix = (part: RepositoryFilter | Plan): boolean =>
  part.kind === "word" && part.isPrefix === true && part.key.length - part.edits < MIN_PREFIX_CHARS;

function testOf(filter: RepositoryFilter): Test {
  switch (filter.kind) {
    case "plan":
      return testOfPlan(filter.plan, filter.inPaths ?? false);
    case "part":
      return words(keysContaining(filter.key));
    case "word":
      return isShortPrefix(filter) ? ALWAYS : words(queryOfWord(filter));
    case "and":
    case "or":
      return { kind: filter.kind, of: filter.of.map(testOf) };
    default:
      return filter;
  }
}

/** The keys by which repositories are ranked when too many pass: those that have them as whole words come first. */
function keysOf(part: RepositoryFilter | Plan): string[] {
  if ("of" in part) return part.of.flatMap(keysOf);
  if (part.kind === "plan") return keysOf(part.plan);
  if (isShortPrefix(part)) return [];
  const pieces = part.kind === "fragment" ? keyPiecesOf(part.chars) : "key" in part ? [part.key] : [];
  return pieces.length === 1 ? pieces : [];
}

const asksCluster = (test: Test): boolean => ("of" in test ? test.of.some(asksCluster) : test.kind === "words");

export const weightOf = ({ head }: PublishedRepository): number => head.totals.rows + FILES_PER_REPOSITORY;

export const totalWeightOf = (items: readonly PublishedRepository[]): number =>
  items.reduce((sum, item) => sum + weightOf(item), 0);

const tagsOf = (items: readonly PublishedRepository[]): string[] => items.map(({ tag }) => tag);

/** By tag, so that a few are found without going through all. */
const positionsIn = memoized((all: readonly PublishedRepository[]) => new Map(all.map(({ tag }, i) => [tag, i])));

export class RepositoryChooser<Item extends PublishedRepository> {
  readonly #cluster: Cluster;
  readonly #all: readonly Item[];
  readonly #signal: AbortSignal | undefined;

  constructor(cluster: Cluster, all: readonly Item[], signal: AbortSignal | undefined) {
    this.#cluster = cluster;
    this.#all = all;
    this.#signal = signal;
  }

  /** Those of some repositories that may pass a filter, in their order. */
  async passing(filter: RepositoryFilter, items: readonly Item[]): Promise<readonly Item[]> {
    const found = await this.#matching(testOf(filter), items);
    return "most" in filter ? found.slice(0, filter.most) : found;
  }

  /**
   * As many as fit a budget of files, and at least one, in their order. Those that define a name come first, then those
   * that have it as a whole word, and forks and archives last.
   */
  async best(filter: RepositoryFilter, items: readonly Item[], budget: number): Promise<readonly Item[]> {
    if (totalWeightOf(items) <= budget) return items;
    const points = new Map(
      items.map((item) => [item, -(Number(item.repository.isFork) + Number(item.repository.isArchived))]),
    );
    for (const key of [...new Set(keysOf(filter))].sort((a, b) => b.length - a.length).slice(0, MAX_KEYS)) {
      const whole = queryOfWord({ key, edits: 0 });
      for (const query of [whole, allOf([whole, ofKind("outlines")])])
        for (const item of await this.#withWords(query, items)) points.set(item, (points.get(item) as number) + 3);
    }
    const kept = new Set<Item>();
    let left = budget;
    for (const [item] of [...points].sort((a, b) => b[1] - a[1])) {
      if (kept.size > 0 && weightOf(item) > left) continue;
      kept.add(item);
      left -= weightOf(item);
    }
    return items.filter((item) => kept.has(item));
  }

  async #matching(test: Test, items: readonly Item[]): Promise<readonly Item[]> {
    if (items.length === 0) return items;
    switch (test.kind) {
      case "words":
        return this.#withWords(test.query, items);
      case "language":
        return items.filter(({ head }) => head.languages.some((language) => test.anyOf.has(language)));
      case "repositories": {
        const chosen = new Set(test.choose(items.map(({ repository }) => repository)));
        return items.filter(({ repository }) => chosen.has(repository));
      }
      case "or":
        return this.#matchingAny(test.of, items);
      case "and": {
        let left = items;
        for (const part of test.of.toSorted((a, b) => Number(asksCluster(a)) - Number(asksCluster(b))))
          left = await this.#matching(part, left);
        return left;
      }
    }
  }

  /** Alternatives that are single words share their requests. */
  async #matchingAny(tests: readonly Test[], items: readonly Item[]): Promise<readonly Item[]> {
    const flat = (test: Test): readonly Test[] =>
      test.kind === "or" || (test.kind === "and" && test.of.length === 1) ? test.of.flatMap(flat) : [test];
    const parts = tests.flatMap(flat);
    const queries = parts.flatMap((part) => (part.kind === "words" ? [part.query] : []));
    const joined = parts.filter(({ kind }) => kind !== "words");
    for (let i = 0; i < queries.length; i += MAX_ALTERNATIVES)
      joined.push(words(anyOf(queries.slice(i, i + MAX_ALTERNATIVES))));
    const tags = new Set<string>();
    for (const part of joined) {
      for (const { tag } of await this.#matching(part, items)) tags.add(tag);
      if (tags.size === items.length) break;
    }
    return this.#tagged(tags, items);
  }

  #tagged(tags: ReadonlySet<string>, items: readonly Item[]): readonly Item[] {
    if (items.length < this.#all.length) return items.filter(({ tag }) => tags.has(tag));
    const positions = positionsIn(this.#all);
    const found = [...tags].flatMap((tag) => positions.get(tag) ?? []);
    return found.sort((a, b) => a - b).map((position) => items[position]);
  }

  /** The shorter of the two lists that say which repositories count. */
  #filterFor(items: readonly Item[]): DslQuery {
    if (items.length === this.#all.length) return ANY_WORD;
    if (2 * items.length <= this.#all.length) return among("repository", tagsOf(items));
    const wanted = new Set(items);
    return not(among("repository", tagsOf(this.#all.filter((item) => !wanted.has(item)))));
  }

  async #withWords(query: DslQuery, items: readonly Item[]): Promise<readonly Item[]> {
    // By default a table of all repositories would be made, after every refresh.
    const terms = { field: "repository", size: MAX_BUCKETS, shard_size: MAX_BUCKETS, execution_hint: "map" };
    const body = {
      size: 0,
      track_total_hits: false,
      query: allOf([query, this.#filterFor(items)]),
      aggs: { found: { terms } },
    };
    type Tally = { found: { sum_other_doc_count: number; buckets: { key: string }[] } };
    const { found } = (await search<never, Tally>(this.#cluster, "words", body, { signal: this.#signal })).aggregations;
    if (found.sum_other_doc_count > 0) return items;
    return this.#tagged(new Set(found.buckets.map(({ key }) => key)), items);
  }
}
