// Searches that are whole, or fail. By default OpenSearch answers 200 with whatever the shards that worked had.
import type { Cluster, SendOptions } from "./cluster.ts";
import { IncompleteReply, type Shards } from "./failures.ts";
import type { IndexName } from "./schema.ts";

/** The hits of one request. `index.max_result_window` allows 10,000. */
const PAGE_HITS = 2000;
/** The values of one `terms` query. `index.max_terms_count` allows 65,536. */
const MOST_TERMS = 16_384;

export type DslQuery = Readonly<Record<string, unknown>>;

export interface SearchRequestOptions extends SendOptions {
  /** Which copy of a shard is to answer. */
  readonly preference?: string;
}

export interface SearchReply<Hit = unknown, Aggregations = unknown> {
  readonly timed_out: boolean;
  readonly _shards: Shards;
  readonly hits: { readonly total?: { readonly value: number }; readonly hits: readonly (Hit & Sorted)[] };
  readonly aggregations: Aggregations;
}

interface Sorted {
  readonly sort: readonly (string | number)[];
}

export const allOf = (filter: readonly DslQuery[]): DslQuery =>
  filter.length === 1 ? filter[0] : { bool: { filter } };

export const anyOf = (should: readonly DslQuery[]): DslQuery =>
  should.length === 0 ? { match_none: {} } : { bool: { should, minimum_should_match: 1 } };

export const not = (query: DslQuery): DslQuery => ({ bool: { must_not: query } });

/** The documents that have any of these values, however many. */
export function among(field: string, values: readonly (string | number)[]): DslQuery {
  const slices = Array.from({ length: Math.ceil(values.length / MOST_TERMS) }, (_, i) => ({
    terms: { [field]: values.slice(i * MOST_TERMS, (i + 1) * MOST_TERMS) },
  }));
  return slices.length === 1 ? slices[0] : anyOf(slices);
}

export function search<Hit, Aggregations = unknown>(
  cluster: Cluster,
  name: IndexName,
  body: object,
  options: SearchRequestOptions,
): Promise<SearchReply<Hit, Aggregations>> {
  const params = {
    index: cluster.aliasOf(name),
    body,
    ...(options.preference && { preference: options.preference }),
    allow_partial_search_results: false,
  };
  return cluster.retrying(async (send) => {
    const found = await send<SearchReply<Hit, Aggregations>>((client) => client.search(params));
    const { total, successful, failures } = found._shards;
    if (found.timed_out || successful < total) throw new IncompleteReply(failures?.[0].reason);
    return found;
  }, options);
}

/** All hits after one, page by page. The body's `sort` must tell any two documents apart. */
export async function* searchAll<Hit>(
  cluster: Cluster,
  name: IndexName,
  body: object,
  options: SearchRequestOptions,
  after?: Sorted,
): AsyncGenerator<readonly Hit[]> {
  for (let last = after, size = PAGE_HITS; size === PAGE_HITS; ) {
    const page = { ...body, size: PAGE_HITS, track_total_hits: false, search_after: last?.sort };
    const { hits } = (await search<Hit>(cluster, name, page, options)).hits;
    yield hits;
    [last, size] = [hits.at(-1), hits.length];
  }
}
