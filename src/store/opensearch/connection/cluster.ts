import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import type { Client } from "@opensearch-project/opensearch";
import { badArgument, DowseError } from "../../../base/errors.ts";
import type { ClusterSettings } from "../../../model/cluster.ts";
import { clientOf } from "./client.ts";
import { explained, IncompleteReply, isTransient, type Shards } from "./failures.ts";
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
  readonly patience?: keyof typeof RETRY_MS;
}

export interface DocumentUpdateOptions extends SendOptions {
  /** Returns only once searches see it, on every replica. A `get` always does. */
  readonly refresh?: boolean;
}

type Request = (client: Client) => Promise<{ body: unknown }> & { abort(): void };

/** Tells whether the indexes exist now. For a write it creates them. */
type SetUp = (isForWrite: boolean) => Promise<boolean>;

/** Sends a request once, and gives the body of its reply. */
export type Send = <Body>(request: Request) => Promise<Body>;

/** A document, and where it stands in its index's history. */
export interface Versioned<Source> {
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

  /** The body of a reply. The request may be sent several times. */
  send<Body>(request: Request, options: SendOptions = {}): Promise<Body> {
    return this.retrying((send) => send<Body>(request), options);
  }

  /** Runs `attempt` until it succeeds, fails for good, or has had its time. It throws `Incomplete` for half an answer. */
  async retrying<T>(attempt: (send: Send) => Promise<T>, { signal, patience = "reading" }: SendOptions): Promise<T> {
    let deadline: number | undefined;
    for (let count = 0; ; count++) {
      this.#throwIfAborted(signal);
      const client = count === 0 ? this.#forFirstAttempts[patience] : this.#client;
      try {
        return await attempt((request) => this.#sent(request(client), signal));
      } catch (error) {
        this.#throwIfAborted(signal);
        deadline ??= performance.now() + RETRY_MS[patience];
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
    return this.retrying(
      async (send) => {
        const { failed, failures } = (await send<{ _shards: Shards }>(request))._shards;
        if (failed > 0) throw new IncompleteReply(failures?.[0].reason);
      },
      { patience: "writing", ...options },
    );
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
