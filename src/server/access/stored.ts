import type { Document, DocumentName, Documents } from "../../model/documents.ts";
import { DowseError, reasonOf } from "../../model/errors.ts";

const VERSION = 1;

const textOf = (data: object): string => JSON.stringify({ version: VERSION, ...data });

/** A JSON document of `version` and some lists, which servers and commands share. */
export class Stored<Data extends Record<keyof Data, readonly unknown[]>> {
  readonly #documents: Documents;
  readonly #name: DocumentName;
  readonly #empty: Data;
  #last: { readonly document: Document | undefined; readonly data: Data } | undefined;

  constructor(documents: Documents, name: string, empty: Data) {
    this.#documents = documents;
    this.#name = `access/${name}.json`;
    this.#empty = empty;
  }

  /** As it is now. The same object until it changes. */
  async read(): Promise<Data> {
    const document = await this.#documents.read(this.#name);
    if (!this.#last || document !== this.#last.document) this.#last = { document, data: this.#parse(document) };
    return this.#last.data;
  }

  /** `change` may be asked again, even about what it has made itself. */
  async update(change: (data: Data) => Data): Promise<Data> {
    let data = this.#empty;
    await this.#documents.update(this.#name, (document) => {
      data = change(this.#parse(document));
      const text = textOf(data);
      return text === (document?.text ?? textOf(this.#empty)) ? undefined : text;
    });
    return data;
  }

  #parse(document: Document | undefined): Data {
    if (!document) return this.#empty;
    try {
      const { version, ...data } = JSON.parse(document.text);
      if (version === VERSION && Object.keys(this.#empty).every((key) => Array.isArray(data[key]))) return data;
      throw new Error(version > VERSION ? "a later dowse wrote it" : "it is damaged");
    } catch (error) {
      const remedy = "restore it from a backup, or upgrade dowse";
      throw new DowseError("storage", `cannot read ${document.place}: ${reasonOf(error)}; ${remedy}`, { cause: error });
    }
  }
}
