// How the entries of the list fared when they were last listed, for every process to see. It is the document
// `repositories/sources.json`: `{ version: 1, sources: { KEY: SourceState } }`. The next listings make it anew if it is lost.
import { randomUUID } from "node:crypto";
import type { Document, Documents, WriteOptions } from "../../model/documents.ts";

const SOURCES = "repositories/sources.json";
const VERSION = 1;

export interface SourceState {
  /** Why it could not be listed. */
  readonly failure?: string;
  /** What else an administrator should mend, by the name of a repository or of the source. */
  readonly problems?: readonly { readonly name: string; readonly reason: string }[];
  /** Of a host: when its last listing began and ended, and the entry that it was made for, as JSON. */
  readonly startedAt?: number;
  readonly listedAt?: number;
  readonly listedFor?: string;
  /** Random: the last request for a listing, and the last that a listing has served. */
  readonly wanted?: string;
  readonly served?: string;
}

/** By the keys of their entries. */
export type SourceStates = Record<string, SourceState | undefined>;

function parsed(document: Document | undefined): SourceStates {
  try {
    const { version, sources } = JSON.parse(document?.text ?? "{}");
    return version === VERSION ? Object(sources) : {};
  } catch {
    return {};
  }
}

export const readSources = async (documents: Documents): Promise<SourceStates> => parsed(await documents.read(SOURCES));

/** `change` edits the states in place. Nothing is written if they stay the same. */
export async function updateSources(
  documents: Documents,
  change: (sources: SourceStates) => void,
  options: WriteOptions = {},
): Promise<void> {
  const edit = (document: Document | undefined): string | undefined => {
    const sources = parsed(document);
    const before = JSON.stringify(sources);
    change(sources);
    return JSON.stringify(sources) === before ? undefined : JSON.stringify({ version: VERSION, sources });
  };
  await documents.update(SOURCES, edit, options);
}

/** Has a server or an indexer list the entries with these keys soon. */
export const requestListings = (documents: Documents, keys: readonly string[]): Promise<void> =>
  updateSources(documents, (sources) => {
    for (const key of keys) sources[key] = { ...sources[key], wanted: randomUUID() };
  });
