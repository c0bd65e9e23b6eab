import type { Document, DocumentName, Documents, StorageId } from "../../model/documents.ts";
import { DowseError, reasonOf } from "../../model/errors.ts";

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
    const data = this.#dataOf(document);
    this.#last = { document, data };
    data.catch(() => (this.#last = undefined));
    return data;
  }

  /** `change` may be asked again, even about what it has made itself. */
  async update(change: (data: Data) => Data): Promise<Data> {
    let [data, isUpgrade] = [this.#empty, false];
    await this.#documents.update(this.#name, async (document, nextStorageId) => {
      data = change(await this.#dataOf(document));
      isUpgrade = !!this.#whenRestored && !!document?.directory && !this.#parse(document).storageId;
      const textIn = async (id: StorageId | undefined) =>
        textOf(this.#whenRestored ? { storageId: await id?.(), ...data } : data);
      const isSame = (await textIn(document?.storageId)) === (document?.text ?? textOf(this.#empty));
      return isSame ? undefined : textIn(nextStorageId);
    });
    if (isUpgrade) await this.#documents.update(this.#upgradeMark, () => textOf({}));
    return data;
  }

  /** Has a document that was written without a `storageId` note it, so that its copies can be told from now on. */
  async noteStorageId(): Promise<void> {
    const document = await this.#documents.read(this.#name);
    if (document && !this.#parse(document).storageId) await this.update((data) => data);
  }

  async #dataOf(document: Document | undefined): Promise<Data> {
    if (!document) return this.#empty;
    const { storageId, data } = this.#parse(document);
    if (!this.#whenRestored) return data;
    const isCopy = storageId
      ? storageId !== (await document.storageId?.())
      : !!document.directory && !!(await this.#documents.read(this.#upgradeMark));
    return isCopy ? this.#whenRestored(data) : data;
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
