import type { Cluster, Send } from "../connection/cluster.ts";
import { type ErrorCause, IncompleteReply, isTransient } from "../connection/failures.ts";
import type { IndexName } from "../connection/schema.ts";

/** Some hosts take no request over 10 MB. */
const REQUEST_CHARS = 2 << 20;
/** So that the cluster works while the next request is made. */
const UNDER_WAY = 2;

interface Reply {
  readonly items: readonly { readonly index: { readonly status: number; readonly error?: ErrorCause } }[];
}

/** Writes many documents. A bulk request succeeds as a whole whatever becomes of them, so each item's status is checked. */
export class Bulk {
  readonly #cluster: Cluster;
  readonly #signal: AbortSignal;
  readonly #sending: Promise<void>[] = [];
  #waiting: string[] = [];
  #chars = 0;

  constructor(cluster: Cluster, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#signal = signal;
  }

  /** It has an id of its own, so that sending it twice does no harm. */
  add(name: IndexName, id: string, document: object): void {
    const action = { index: { _index: this.#cluster.aliasOf(name), _id: id } };
    const item = `${JSON.stringify(action)}\n${JSON.stringify(document)}\n`;
    if (this.#chars + item.length > REQUEST_CHARS) this.#start();
    this.#waiting.push(item);
    this.#chars += item.length;
  }

  /** Returns once there is room for more. */
  async drain(most = UNDER_WAY): Promise<void> {
    while (this.#sending.length > most) await this.#sending.shift();
  }

  /** Returns once all are stored. */
  finish(): Promise<void> {
    this.#start();
    return this.drain(0);
  }

  #start(): void {
    if (this.#waiting.length === 0) return;
    const sending = this.#send(this.#waiting);
    // `drain` reports it.
    sending.catch(() => {});
    this.#sending.push(sending);
    [this.#waiting, this.#chars] = [[], 0];
  }

  #send(all: readonly string[]): Promise<void> {
    const [cluster, signal] = [this.#cluster, this.#signal];
    let items = all;
    const attempt = async (send: Send): Promise<void> => {
      const body = items.join("") as never;
      const filter_path = "items.index.status,items.index.error";
      const reply = await send<Reply>((client) => client.bulk({ body, require_alias: true, filter_path }));
      const failures = reply.items.flatMap(({ index }) =>
        index.error ? new IncompleteReply(index.error, index.status) : [],
      );
      items = items.filter((_, i) => reply.items[i].index.error);
      if (failures.length > 0) throw failures.find((failure) => !isTransient(failure)) ?? failures[0];
    };
    return cluster.retrying(attempt, { signal, patience: "writing" });
  }
}
