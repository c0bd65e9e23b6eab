import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { Client } from "@opensearch-project/opensearch";
import { badArgument, DowseError } from "../../../base/errors.ts";
import type { ClusterSettings } from "../../../model/cluster.ts";
import { clientOf, explained, IncompleteReply, isTransient, type Shards } from "./client.ts";
import type { IndexName } from "./schema.ts";

/** How long a transient failure is retried: briefly for a read, which somebody waits for, and through an election for a write. */
const RETRY_MS = { reading: 5000, writing: 90_000 } as const;
/** A node that is silent for so long is skipped. The next attempt may take longer, in case the request is just heavy. */
const FIRST_ATTEMPT_MS = { reading: 3000, writing: 15_000 } as const;
const FIRST_WAIT_MS = 25;
const LONGEST_WAIT_MS = 5000;

export interface SendOptions {
  readonly signal?: AbortSignal;
  /** Default: "reading". */
  readonly retryAs?: keyof typeof RETRY_MS;
}

interface DocumentUpdateOptions extends SendOptions {
  /** Returns only once searches see it, on every replica. A `get` always does. */
  readonly refresh?: boolean;
}

export type Request = (client: Client) => Promise<{ body: unknown }> & { abort(): void };

/** Tells whether the indexes exist now. For a write it creates them. */
type SetUp = (isForWrite: boolean) => Promise<boolean>;

/** A document, and where it stands in its index's history. */
interface Versioned<Source> {
  readonly source: Source;
  readonly version: { readonly if_seq_no: number; readonly if_primary_term: number };
}

interface Got<Source> {
  readonly found?: boolean;
  readonly error?: unknown;
  readonly _source: Source;
  readonly _seq_no: number;
  readonly _primary_term: number;
}

/** A random wait, up to twice as long at each attempt, so that those who were refused together do not return together. */
const backOff = (attempt: number, signal: AbortSignal | undefined): Promise<unknown> =>
  setTimeout(Math.min(LONGEST_WAIT_MS, FIRST_WAIT_MS * 2 ** attempt) * Math.random(), 0, { signal }).catch(() => {});

/** A connection to OpenSearch. It retries transient failures, and fails with a `DowseError` that holds no secret. */
export class Cluster {
  readonly settings: ClusterSettings;
  /** Fit for messages. */
  readonly address: string;
  readonly #client: Client;
  /** With shorter timeouts. They share its connections. */
  readonly #forFirstAttempts: Readonly<Record<keyof typeof RETRY_MS, Client>>;
  readonly #prefix: string;
  readonly #underWay = new Set<() => void>();
  readonly #closing = new AbortController();
  #setUp: SetUp | undefined;

  /** Asks nothing yet: see `openCluster`. */
  constructor(settings: ClusterSettings) {
    const { prefix = "dowse" } = settings;
    if (!/^[a-z0-9][a-z0-9_-]{0,99}$/.test(prefix))
      throw badArgument(`DOWSE_OPENSEARCH_PREFIX takes small letters, digits, - and _, not ${prefix}`);
    ({ client: this.#client, address: this.address } = clientOf(settings));
    const child = (requestTimeout: number): Client => this.#client.child({ requestTimeout });
    this.#forFirstAttempts = { reading: child(FIRST_ATTEMPT_MS.reading), writing: child(FIRST_ATTEMPT_MS.writing) };
    this.settings = settings;
    this.#prefix = prefix;
    setMaxListeners(0, this.#closing.signal);
  }

  aliasOf(name: IndexName | "*"): string {
    return `${this.#prefix}-${name}`;
  }

  indexGone(name: IndexName): DowseError {
    return new DowseError(
      "storage",
      `${this.aliasOf(name)} is gone from ${this.address}; restore it, or restart dowse`,
    );
  }

  /** For a prefix that has no indexes yet. */
  setUpLater(setUp: SetUp | undefined): void {
    this.#setUp = setUp;
  }

  /** Until they exist it asks each time, as another process may create them. */
  async hasIndexes(isForWrite = false): Promise<boolean> {
    const setUp = this.#setUp;
    if (setUp && (await setUp(isForWrite))) this.#setUp = undefined;
    return !this.#setUp;
  }

  /**
   * The body of a reply. The request is sent until it succeeds, fails for good, or has had its time. `check` throws
   * `IncompleteReply` for a body that lacks a part, which counts as a failure of the request.
   */
  async send<Body>(request: Request, options: SendOptions = {}, check?: (body: Body) => void): Promise<Body> {
    const { signal, retryAs = "reading" } = options;
    let deadline: number | undefined;
    for (let count = 0; ; count++) {
      this.#throwIfAborted(signal);
      const client = count === 0 ? this.#forFirstAttempts[retryAs] : this.#client;
      try {
        const body = await this.#sent<Body>(request(client), signal);
        check?.(body);
        return body;
      } catch (error) {
        this.#throwIfAborted(signal);
        deadline ??= performance.now() + RETRY_MS[retryAs];
        if (!isTransient(error) || performance.now() > deadline) throw explained(error, this.address);
      }
      await backOff(count, signal ?? this.#closing.signal);
    }
  }

  /** As its primary shard has it now. */
  async get<Source>(name: IndexName, id: string, options: SendOptions = {}): Promise<Versioned<Source> | undefined> {
    if (!(await this.hasIndexes())) return undefined;
    const params = { index: this.aliasOf(name), id, preference: "_primary" };
    const got = await this.send<Got<Source>>((client) => client.get(params, { ignore: [404] }), options);
    if (got.error) throw this.indexGone(name);
    if (!got.found) return undefined;
    return { source: got._source, version: { if_seq_no: got._seq_no, if_primary_term: got._primary_term } };
  }

  /**
   * Replaces a document with what `change` makes of it, unless that is undefined, and gives what is then stored. If
   * another writer comes between, `change` is called again. That also happens if a reply is lost and another writer follows
   * at once, so `change` must be harmless when applied to its own result.
   */
  async update<Source extends object>(
    name: IndexName,
    id: string,
    change: (source: Source | undefined) => Source | undefined | Promise<Source | undefined>,
    options: DocumentUpdateOptions = {},
  ): Promise<Source | undefined> {
    const [index, write] = [this.aliasOf(name), randomUUID()];
    for (let attempt = 0; ; attempt++) {
      const old = await this.get<Source & { write?: string }>(name, id, options);
      // The conflict was with this very write, whose first reply was lost.
      const isStored = old?.source.write === write;
      const next = isStored ? old.source : await change(old?.source);
      if (!next) return old?.source;
      await this.hasIndexes(true);
      const condition = old?.version ?? { op_type: "create" as const };
      const params = {
        index,
        id,
        body: { ...next, write },
        ...condition,
        refresh: options.refresh,
        require_alias: true,
      };
      const reply = await this.send<{ error?: unknown }>((client) => client.index(params, { ignore: [409] }), options);
      if (!reply.error) return next;
      await backOff(Math.min(attempt, 4), options.signal);
    }
  }

  /** Lets searches see all that is written, on every replica. */
  async refresh(name: IndexName, options: SendOptions = {}): Promise<void> {
    if (!(await this.hasIndexes())) return;
    const request: Request = (client) => client.indices.refresh({ index: this.aliasOf(name) });
    await this.send<{ _shards: Shards }>(request, { retryAs: "writing", ...options }, ({ _shards }) => {
      if (_shards.failed > 0) throw new IncompleteReply(_shards.failures?.[0].reason);
    });
  }

  /** Ends the requests that are under way. */
  async close(): Promise<void> {
    this.#closing.abort(new DowseError("closed", "the connection to OpenSearch is closed; open another"));
    for (const abort of this.#underWay) abort();
    // The client waits a second if it still counts a request.
    await setTimeout();
    await this.#client.close();
  }

  async #sent<Body>(sent: ReturnType<Request>, signal: AbortSignal | undefined): Promise<Body> {
    // It gives the request back, whose rejection a signal would throw as uncaught.
    const abort = (): void => void sent.abort();
    this.#underWay.add(abort);
    signal?.addEventListener("abort", abort);
    try {
      return (await sent).body as Body;
    } finally {
      this.#underWay.delete(abort);
      signal?.removeEventListener("abort", abort);
    }
  }

  #throwIfAborted(signal: AbortSignal | undefined): void {
    signal?.throwIfAborted();
    this.#closing.signal.throwIfAborted();
  }
}

// Searches that are whole, or fail. By default OpenSearch answers 200 with whatever the shards that worked had.

/** The hits of one request. `index.max_result_window` allows 10,000. */
const PAGE_HITS = 2000;
/** The values of one `terms` query. `index.max_terms_count` allows 65,536. */
const MAX_TERMS = 16_384;

export type DslQuery = Readonly<Record<string, unknown>>;

export interface SearchRequestOptions extends SendOptions {
  /** Which copy of a shard is to answer. */
  readonly preference?: string;
}

interface SearchReply<Hit = unknown, Aggregations = unknown> {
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
  const slices = Array.from({ length: Math.ceil(values.length / MAX_TERMS) }, (_, i) => ({
    terms: { [field]: values.slice(i * MAX_TERMS, (i + 1) * MAX_TERMS) },
  }));
  return slices.length === 1 ? slices[0] : anyOf(slices);
}

function requireAllShards({ timed_out, _shards: { total, successful, failures } }: SearchReply): void {
  if (timed_out || successful < total) throw new IncompleteReply(failures?.[0].reason);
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
  return cluster.send<SearchReply<Hit, Aggregations>>((client) => client.search(params), options, requireAllShards);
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
