// A document of the index `state` is `{ text, stamp }`, under the name that it would have as a file. The stamp is random,
// as sequence numbers alone start over in an index that is made anew. It is a stored field, so it comes without the text.

import { randomUUID } from "node:crypto";
import {
  type Document,
  type DocumentChange,
  type DocumentName,
  type Documents,
  isUnchanged,
  type StorageId,
  type WriteOptions,
} from "../../model/documents.ts";
import { type ErrorCause, IncompleteReply } from "./connection/client.ts";
import type { Cluster, Request } from "./connection/cluster.ts";

/** Every request to a server waits for a stamp, so a node that is silent for this long is given up. */
const SILENCE_MS = 3000;

interface Source {
  readonly text: string;
  readonly stamp: string;
}

interface Got {
  readonly _id: DocumentName;
  readonly error?: ErrorCause;
  readonly found?: boolean;
  readonly _primary_term?: number;
  readonly _seq_no?: number;
  readonly fields?: { readonly stamp: readonly [string] };
}

type Stamps = ReadonlyMap<DocumentName, string>;

const stampOf = (got: Got): string => `${got._primary_term} ${got._seq_no} ${got.fields?.stamp}`;

/** The documents in OpenSearch. Of two writers one wins, and the other starts over. */
export class ClusterDocuments implements Documents {
  readonly #cluster: Cluster;
  readonly #last = new Map<DocumentName, { stamp: string; document: Promise<Document | undefined> }>();
  /** Not yet sent. A read never joins a request that is under way, which may have missed the latest write. */
  #next: { readonly names: Set<DocumentName>; readonly stamps: Promise<Stamps> } | undefined;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  placeOf(name: DocumentName): string {
    return `${this.#cluster.aliasOf("state")}/${name}`;
  }

  async read(name: DocumentName): Promise<Document | undefined> {
    const stamp = await this.#stampOf(name);
    if (stamp === undefined) return undefined;
    const last = this.#last.get(name);
    if (stamp === last?.stamp) return last.document;
    const document = this.#fetch(name, last?.document);
    this.#last.set(name, { stamp, document });
    document.catch(() => this.#last.delete(name));
    return document;
  }

  async update(name: DocumentName, change: DocumentChange, { signal }: WriteOptions = {}): Promise<boolean> {
    const stamp = randomUUID();
    const storageId = this.#storageId();
    const apply = async (old: Source | undefined): Promise<Source | undefined> => {
      const text = await change(old && { text: old.text, place: this.placeOf(name), storageId }, storageId);
      return text === undefined ? undefined : { text, stamp };
    };
    return (await this.#cluster.update("state", name, apply, { signal }))?.stamp === stamp;
  }

  async #stampOf(name: DocumentName): Promise<string | undefined> {
    if (!this.#next) {
      const names = new Set<DocumentName>();
      const stamps = new Promise((resolve) => setImmediate(resolve)).then(() => {
        this.#next = undefined;
        return this.#stampsOf([...names]);
      });
      this.#next = { names, stamps };
    }
    this.#next.names.add(name);
    return (await this.#next.stamps).get(name);
  }

  async #stampsOf(ids: DocumentName[]): Promise<Stamps> {
    const cluster = this.#cluster;
    if (!(await cluster.hasIndexes())) return new Map();
    const params = { index: cluster.aliasOf("state"), body: { ids }, stored_fields: "stamp", _source: false };
    const request: Request = (client) => client.mget(params, { requestTimeout: SILENCE_MS });
    const { docs } = await cluster.send<{ docs: Got[] }>(request, {}, ({ docs }) => {
      // A failure comes with status 200, and must not pass for a missing document.
      const fault = docs.find(({ error }) => error)?.error;
      if (fault)
        throw fault.type === "index_not_found_exception" ? cluster.indexGone("state") : new IncompleteReply(fault);
    });
    return new Map(docs.filter(({ found }) => found).map((got) => [got._id, stampOf(got)]));
  }

  async #fetch(name: DocumentName, earlier: Promise<Document | undefined> | undefined): Promise<Document | undefined> {
    const text = (await this.#cluster.get<Source>("state", name))?.source.text;
    const before = await earlier?.catch(() => undefined);
    if (text === undefined) return undefined;
    const document = { text, place: this.placeOf(name), storageId: this.#storageId() };
    return (await isUnchanged(before, document)) ? before : document;
  }

  /** It asks when it is first needed, and keeps the answer. */
  #storageId(): StorageId {
    let id: string | undefined;
    return async () => (id ??= await this.#indexId());
  }

  /** A restore gives an index a new UUID. One over a closed index keeps that, and gives it a new history. */
  async #indexId(): Promise<string> {
    await this.#cluster.hasIndexes(true);
    const params = { index: this.#cluster.aliasOf("state"), flat_settings: true };
    type Reply = Record<string, { settings: Record<string, string | undefined> }>;
    const [{ settings }] = Object.values(
      await this.#cluster.send<Reply>((client) => client.indices.getSettings(params)),
    );
    return `${settings["index.uuid"]} ${settings["index.history.uuid"] ?? ""}`.trim();
  }
}
