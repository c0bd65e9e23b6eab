// How fresh each repository is, and why it is not. It is read from the store, so every process tells the same.
// How the last listing of each source went is in the document `repositories/sources.json`:
// `{ version: 1, sources: { KEY: SourceState } }`. The next listings make it anew if it is lost.

import { randomUUID } from "node:crypto";
import { DowseError, ignoreExpected, tryOr } from "../../base/errors.ts";
import type { CallOptions, HeldCorpus } from "../../model/corpus.ts";
import type { Document, Documents, WriteOptions } from "../../model/documents.ts";
import type { SyncFreshness, SyncState } from "../../model/repositories.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import { readList } from "../repositories/list.ts";
import { keyOf, type ListEntry, labelOf } from "../repositories/list-entries.ts";
import { type NamedRows, type NamedStore, requiredList } from "../repositories/store.ts";
import { STALL_MS } from "./sync.ts";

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
type SourceStates = Record<string, SourceState | undefined>;

function parsed(document: Document | undefined): SourceStates {
  const { version, sources } = Object(tryOr({}, () => JSON.parse(document?.text ?? "{}")));
  return version === VERSION ? Object(sources) : {};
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

export const ALL_REPOSITORIES = "all repositories";
/** The mistake itself may name any repository. */
const BAD_LIST = "nothing is synced, as the list of repositories has a mistake or is missing; ask an administrator";
const NEGLECTED_MS = 60_000;
const NO_INDEXER = "a change has waited for an indexer for over a minute; check that one is running";

interface SyncStatus {
  readonly catalog: readonly RepositoryRecord[];
  /** It names no other repository. */
  of(repository: RepositoryRecord): SyncFreshness;
  /** Why an entry has no repositories, if it has failed. */
  problemOf(entry: ListEntry): string | undefined;
  /** For administrators. */
  readonly errors: SyncState["errors"];
}

export const isoOf = (time: number | undefined): string | undefined =>
  time ? new Date(time).toISOString() : undefined;

export async function syncStatusOf(store: NamedStore, options: CallOptions): Promise<SyncStatus> {
  // In this order, a sync that ends meanwhile is seen as running or as done.
  const activityOf = await store.activity(options);
  const catalog = await store.catalog(options);
  const reading = catalog.length > 0 ? requiredList(store, true) : readList(store.documents);
  const list = reading.catch((error: unknown) => ignoreExpected(error) ?? (error as DowseError));
  const [entries = [], sources] = await Promise.all([list, readSources(store.documents)]);
  const errorsOf = (entry: ListEntry): SyncState["errors"] => {
    const { failure, problems = [] } = sources[keyOf(entry)] ?? {};
    return failure ? [{ name: labelOf(entry), reason: failure }, ...problems] : problems;
  };
  const isBad = entries instanceof DowseError;
  const ownProblemOf = (record: RepositoryRecord): string | undefined => {
    const { requestedAt = Number.POSITIVE_INFINITY } = activityOf(record) ?? {};
    return record.problem ?? (!isBad && Date.now() - requestedAt > NEGLECTED_MS ? NO_INDEXER : undefined);
  };
  return {
    catalog,
    of(record) {
      const { entry, isUnreachable, syncedAt } = record;
      const since = activityOf(record)?.startedAt;
      const problem = ownProblemOf(record) ?? (isBad ? BAD_LIST : sources[entry]?.failure);
      const isSlow = since !== undefined && Date.now() - since >= STALL_MS;
      const ifSound = isSlow ? "syncing" : syncedAt ? "ok" : "pending";
      const state = isUnreachable ? "unreachable" : problem ? "failed" : ifSound;
      return { state, problem, syncedAt: isoOf(syncedAt), syncingSince: isoOf(since) };
    },
    problemOf: (entry) => errorsOf(entry)[0]?.reason,
    errors: [
      ...(isBad ? [{ name: ALL_REPOSITORIES, reason: entries.message }] : entries.flatMap(errorsOf)),
      ...catalog.flatMap((record) => {
        const reason = !record.isUnreachable && ownProblemOf(record);
        return reason ? { name: record.name, reason } : [];
      }),
    ],
  };
}

/** Completes a store's rows with what is asked of the store only now and then. */
export function namedCorpus<Rows extends NamedRows>(store: NamedStore, rows: Rows): Rows & HeldCorpus {
  const { catalog } = rows;
  return {
    ...rows,
    root: "",
    prefix: "",
    showsNames: true,
    historyOf({ id }) {
      const record = catalog.find((one) => one.id === id) as RepositoryRecord;
      return record.kind === "git"
        ? { kind: "clone", path: store.cloneOf(record) }
        : { kind: "directory", path: record.location };
    },
    async syncStatus(options) {
      const status = await syncStatusOf(store, options);
      // Rows are kept for as long as they do not change, so the times in their own catalog may be old.
      const latest = new Map([...catalog, ...status.catalog].map((record) => [record.id, record]));
      return { errors: status.errors, freshnessOf: ({ id }) => status.of(latest.get(id) as RepositoryRecord) };
    },
  };
}
