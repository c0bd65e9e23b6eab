import { dirname, join } from "node:path";
import {
  type Document,
  type DocumentChange,
  type DocumentName,
  type Documents,
  isUnchanged,
  type WriteOptions,
} from "../../model/documents.ts";
import { explained, loadFile, replaceFile, type UserFile } from "./file.ts";
import { stampOf } from "./stamp.ts";

const documentOf = ({ path, text, id }: UserFile): Document => ({
  text,
  place: path,
  directory: dirname(path),
  storageId: async () => id,
});

/** Only what people write has a limit: dowse's own files grow with the installation. */
const load = (path: string): Promise<UserFile | undefined> =>
  loadFile(path, path.endsWith(".json") ? Number.POSITIVE_INFINITY : undefined);

/** Undefined if there is no such file. */
export async function loadDocument(path: string): Promise<Document | undefined> {
  const file = await explained("read", path, () => load(path));
  return file && documentOf(file);
}

/** The documents as files in DOWSE_HOME. Writers take turns under a kernel lock. */
export class FileDocuments implements Documents {
  readonly #home: string;
  readonly #last = new Map<DocumentName, { stamp: string; document: Promise<Document | undefined> }>();

  constructor(home: string) {
    this.#home = home;
  }

  placeOf(name: DocumentName): string {
    return join(this.#home, name);
  }

  read(name: DocumentName): Promise<Document | undefined> {
    const [stamp, last] = [stampOf(this.placeOf(name)), this.#last.get(name)];
    if (stamp === last?.stamp) return last.document;
    const document = this.#reread(name, last?.document);
    this.#last.set(name, { stamp, document });
    document.catch(() => this.#last.delete(name));
    return document;
  }

  async update(name: DocumentName, change: DocumentChange, options: WriteOptions = {}): Promise<boolean> {
    const { waitForLock } = await import("../../store/files/lock.ts");
    const path = this.placeOf(name);
    return explained("write", path, async () => {
      const release = await waitForLock(`${path.replace(/\.yaml$/, "")}.lock`, options);
      try {
        const file = await load(path);
        return await replaceFile(file ?? { path, mode: 0o600 }, (nextId) => change(file && documentOf(file), nextId));
      } finally {
        release();
      }
    });
  }

  async #reread(name: DocumentName, earlier: Promise<Document | undefined> | undefined): Promise<Document | undefined> {
    const document = await loadDocument(this.placeOf(name));
    const before = await earlier?.catch(() => undefined);
    return (await isUnchanged(before, document)) ? before : document;
  }
}
