import { isDeepStrictEqual } from "node:util";
import { DowseError, reasonOf } from "../base/errors.ts";
import { type Document, type DocumentName, type Documents, isSameStorage } from "../model/documents.ts";

const VERSION = 1;

const textOf = (data: object): string => JSON.stringify({ version: VERSION, ...data });

/**
 * A JSON document of `version` and some lists, which servers and commands share. Given `whenRestored`, it also notes the
 * `storageId` that it was written to. Found anywhere else, it is a copy that may be out of date, and reads as what that
 * function makes of it. A file without that note is taken at its word once: `access/NAME-upgraded.json` then tells that
 * any other is a copy.
 */
export class Stored<Data extends Record<keyof Data, readonly unknown[]>> {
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

  /** As it is now. The same object until it changes. */
  async read(): Promise<Data> {
    const document = await this.#documents.read(this.#name);
    if (this.#last && document === this.#last.document) return this.#last.data;
    const data = this.#open(document).then(({ data }) => data);
    this.#last = { document, data };
    data.catch(() => (this.#last = undefined));
    return data;
  }

  /** `change` may be asked again, even about what it has made itself. */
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

  /** Has a document that was written without a `storageId` note it, so that its copies can be told from now on. */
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
