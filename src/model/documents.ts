/** The names are those of the files in DOWSE_HOME. */
export type DocumentName = "repositories.yaml" | "repositories/sources.json" | "access.yaml" | `access/${string}.json`;

/** Names the file or the index that holds a document. A copy, such as a restored backup, has another. */
export type StorageId = () => Promise<string>;

/** An id may end in `@` and a time of birth. That counts only if both have it, as one kernel or mount reports it and another does not. */
export const isSameStorage = (a: string, b: string): boolean =>
  a === b || a.startsWith(`${b}@`) || b.startsWith(`${a}@`);

export interface Document {
  readonly text: string;
  /** Where it is, for messages. */
  readonly place: string;
  /** What relative paths in it start from. None if it is not a file. */
  readonly directory?: string;
  /** None for a draft. */
  readonly storageId?: StorageId;
}

/** Gives the new text, or undefined to leave things as they are. `nextStorageId` is the one that the new text will have. */
export type DocumentChange = (
  document: Document | undefined,
  nextStorageId: StorageId,
) => string | undefined | Promise<string | undefined>;

/** Whether a document that was read anew may stay the same object. One that notes its storage id changes with that. */
export async function isUnchanged(before: Document | undefined, now: Document | undefined): Promise<boolean> {
  if (!before || !now || before.text !== now.text || before.place !== now.place) return false;
  const id = await before.storageId?.();
  return !id || !before.text.includes(id.split("@")[0]) || id === (await now.storageId?.());
}

export interface WriteOptions {
  readonly signal?: AbortSignal;
  /** Called once if another writer holds this one up for long enough to be noticed. */
  readonly onWait?: () => void;
}

/** The small texts that all commands and servers of an installation share, and that cannot be made again. */
export interface Documents {
  /** Where a document is or would be, for messages. */
  placeOf(name: DocumentName): string;
  /**
   * With every write that finished before the call, by any process. It is the same object for as long as its text is, and
   * then costs only the look at a stamp. Reads that are begun together share a round trip.
   */
  read(name: DocumentName): Promise<Document | undefined>;
  /** Replaces a document whole, and tells whether it did. No write comes between, though `change` may be asked again. */
  update(name: DocumentName, change: DocumentChange, options?: WriteOptions): Promise<boolean>;
}
