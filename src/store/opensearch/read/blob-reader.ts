import { inflateRawSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import { DowseError } from "../../../base/errors.ts";
import type { Cluster, Send } from "../connection/cluster.ts";
import { type ErrorCause, IncompleteReply } from "../connection/failures.ts";
import { PAGE_BYTES } from "../format/blobs.ts";

const IDS_PER_REQUEST = 256;
const CACHED_BYTES = 64 << 20;

interface Reply {
  readonly docs: readonly { readonly error?: ErrorCause; readonly fields?: { readonly data: readonly [string] } }[];
}

/** Fetches blobs, and keeps the latest pages of text. */
export class BlobReader {
  readonly cluster: Cluster;
  readonly #pages = new LRUCache<string, Buffer>({ max: CACHED_BYTES / PAGE_BYTES });

  constructor(cluster: Cluster) {
    this.cluster = cluster;
  }

  /** In their order. */
  async blobs(ids: readonly string[], signal: AbortSignal | undefined): Promise<Buffer[]> {
    const blobs: Buffer[] = [];
    for (let i = 0; i < ids.length; i += IDS_PER_REQUEST)
      blobs.push(...(await this.#fetch(ids.slice(i, i + IDS_PER_REQUEST), signal)));
    return blobs;
  }

  /** By their ids. They must not be changed. */
  async pages(ids: Iterable<string>, signal: AbortSignal | undefined): Promise<Map<string, Buffer>> {
    const [pages, missing] = [new Map<string, Buffer>(), [] as string[]];
    for (const id of ids) {
      const page = this.#pages.get(id);
      if (page) pages.set(id, page);
      else missing.push(id);
    }
    for (const [i, blob] of (await this.blobs(missing, signal)).entries()) {
      // With a byte to spare, zlib needs no second buffer to find the end.
      const page = inflateRawSync(blob, { chunkSize: PAGE_BYTES + 1 });
      this.#pages.set(missing[i], page);
      pages.set(missing[i], page);
    }
    return pages;
  }

  #fetch(ids: string[], signal: AbortSignal | undefined): Promise<Buffer[]> {
    const { cluster } = this;
    const params = { index: cluster.aliasOf("blobs"), body: { ids }, stored_fields: "data" };
    const attempt = async (send: Send): Promise<Buffer[]> => {
      const { docs } = await send<Reply>((client) => client.mget(params));
      return docs.map(({ error, fields }) => {
        if (error) throw new IncompleteReply(error);
        if (fields) return Buffer.from(fields.data[0], "base64");
        const remedy = "try again, and if that fails too, run `dowse repo sync --rebuild`";
        throw new DowseError(
          "storage",
          `a repository was removed meanwhile, or ${params.index} has lost text; ${remedy}`,
        );
      });
    };
    return cluster.retrying(attempt, { signal });
  }
}
