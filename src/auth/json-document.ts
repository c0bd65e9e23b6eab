// The JSON documents below `access/`, which are files in an embedded installation and documents in a cluster.
import { isDeepStrictEqual } from "node:util";
import { DowseError, reasonOf } from "../base/errors.ts";
import type { Installation } from "../corpus/installation.ts";
import { type Document, type DocumentName, type Documents, isSameStorage } from "../model/documents.ts";

const VERSION = 1;

const textOf = (data: object): string => JSON.stringify({ version: VERSION, ...data });

/**
 * A JSON document of `version` and some lists, which servers and commands share. With `whenRestored` it detects backups:
 * it records the `storageId` that it was written to, and when it is found under another, `whenRestored` makes its data
 * safe to use. A file without a `storageId`, as release 0.2.0 wrote them, is trusted once. Its first update leaves
 * `access/NAME-upgraded.json`, after which any such file counts as a backup.
 */
export class JsonDocument<Data extends Record<keyof Data, readonly unknown[]>> {
  readonly #documents: Documents;
  readonly #name: DocumentName;
  readonly #upgradeMark: DocumentName;
  readonly #empty: Data;
  readonly #whenRestored: ((data: Data) => Data) | undefined;
  #last: { readonly document: Document | undefined; readonly data: Promise<Data> } | undefined;

  constructor(documents: Documents, name: string, empty: Data, whenRestored?: (data: Data) => Data) {
    this.#documents = documents;
    this.#name = `access/${name}.json`;
    this.#upgradeMark = `access/${name}-upgraded.json`;
    this.#empty = empty;
    this.#whenRestored = whenRestored;
  }

  /** The current data. It is the same object until the document changes. */
  async read(): Promise<Data> {
    const document = await this.#documents.read(this.#name);
    if (this.#last && document === this.#last.document) return this.#last.data;
    const data = this.#open(document).then(({ data }) => data);
    this.#last = { document, data };
    data.catch(() => (this.#last = undefined));
    return data;
  }

  /** `change` must be idempotent: after a conflict or a lost reply it is called again, possibly with its own result. */
  async update(change: (data: Data) => Data): Promise<Data> {
    let [data, isUpgrade] = [this.#empty, false];
    await this.#documents.update(this.#name, async (document, nextStorageId) => {
      const found = await this.#open(document);
      data = change(found.data);
      isUpgrade = !!this.#whenRestored && !!document?.directory && !found.storageId;
      const needsId = !!this.#whenRestored && !!document && (!found.storageId || found.isCopy);
      if (!needsId && isDeepStrictEqual(data, found.data)) return undefined;
      return textOf({ ...(this.#whenRestored && { storageId: await nextStorageId() }), ...data });
    });
    if (isUpgrade) await this.#documents.update(this.#upgradeMark, () => textOf({}));
    return data;
  }

  /** Adds the `storageId` to a document that lacks it, so that its copies can be recognised from now on. */
  async noteStorageId(): Promise<void> {
    const document = await this.#documents.read(this.#name);
    if (document && !this.#parse(document).storageId) await this.update((data) => data);
  }

  async #open(document: Document | undefined): Promise<{ data: Data; storageId?: string; isCopy?: boolean }> {
    if (!document) return { data: this.#empty };
    const { storageId, data } = this.#parse(document);
    if (!this.#whenRestored) return { data };
    const isCopy = storageId
      ? !isSameStorage(storageId, (await document.storageId?.()) ?? "")
      : !!document.directory && !!(await this.#documents.read(this.#upgradeMark));
    return { data: isCopy ? this.#whenRestored(data) : data, storageId, isCopy };
  }

  #parse(document: Document): { storageId: string | undefined; data: Data } {
    try {
      const { version, storageId, ...data } = JSON.parse(document.text);
      if (version === VERSION && Object.keys(this.#empty).every((key) => Array.isArray(data[key])))
        return { storageId, data };
      throw new Error(version > VERSION ? "a later dowse wrote it" : "it is damaged");
    } catch (error) {
      const remedy = "restore it from a backup, or upgrade dowse";
      throw new DowseError("storage", `cannot read ${document.place}: ${reasonOf(error)}; ${remedy}`, { cause: error });
    }
  }
}

const RETRY_SECONDS = 5;

/**
 * What a client is told when credentials or rules cannot be read. The cause names files or addresses, so only the log has
 * it.
 */
export function outageError({ cluster }: Installation): DowseError {
  const what = cluster ? "cannot use its OpenSearch cluster, and so cannot check access" : "cannot check access now";
  return new DowseError("unavailable", `the server ${what}; its log says why`, { retrySeconds: RETRY_SECONDS });
}
