import { isDeepStrictEqual } from "node:util";
import type { NamedIndex } from "../../../store/named/named-index.ts";
import type { ReadingList } from "../../../store/named/reading-list.ts";
import type { RepositoryRows } from "../../../store/named/repository-rows.ts";
import { DEFAULT_JOBS, failureOf, type SyncOptions } from "../../sync/sync.ts";
import type { RepositoryRecord } from "../catalog.ts";
import { type DirectoryRowOptions, draftDirectoryRows } from "./directory-rows.ts";
import { draftGitRows, type RowsDraft } from "./git-rows.ts";

/** Repositories are indexed together, so that they share segments, in waves of about this many files, which bounds memory. */
const WAVE_FILES = 200_000;

/** Does the work for each item, a few at a time, until `isEnough`. Items that are taken leave the list. */
async function drain<Item>(
  items: Item[],
  jobs: number,
  work: (item: Item) => Promise<void>,
  isEnough = (): boolean => false,
): Promise<void> {
  const takeItems = async (): Promise<void> => {
    while (items.length > 0 && !isEnough()) await work(items.shift() as Item);
  };
  // All must have ended before a failure lets go of the lock.
  for (const outcome of await Promise.allSettled(Array.from({ length: Math.min(jobs, items.length) }, takeItems))) {
    if (outcome.status === "rejected") throw outcome.reason;
  }
}

/** A directory gets new rows for a file that was only touched, or is too recent for its timestamps to be trusted. */
const isSame = (a: RepositoryRows, b: RepositoryRows): boolean =>
  JSON.stringify(a.refs) === JSON.stringify(b.refs) &&
  isDeepStrictEqual([a.table.hashes, a.table.listing.paths], [b.table.hashes, b.table.listing.paths]);

/**
 * Makes the index hold what these clones and directories do. It tells, by id, which changed and why any failed: those keep
 * their old rows. It needs the index's lock, and reaches no network.
 */
export async function indexRepositories(
  repositories: readonly RepositoryRecord[],
  index: NamedIndex,
  cloneOf: (id: string) => string,
  options: DirectoryRowOptions & SyncOptions,
): Promise<{ changed: Set<string>; problems: Map<string, string> }> {
  const [changed, problems, jobs] = [new Set<string>(), new Map<string, string>(), options.jobs ?? DEFAULT_JOBS];
  const draftOf = async ({ id, kind, location, refs }: RepositoryRecord, reading: ReadingList) => {
    if (kind === "directory") return draftDirectoryRows(location, index.rowsOf(id), reading, options);
    if (!refs || JSON.stringify(refs) === JSON.stringify(index.refsOf(id))) return undefined;
    return draftGitRows(cloneOf(id), index.rowsOf(id), refs, reading, options);
  };
  const fail = (id: string, error: unknown): undefined =>
    void problems.set(id, failureOf(error, options.signal).problem);
  // A blob that several repositories share is read from just one clone. If that is broken, each is tried again alone.
  const suspects: RepositoryRecord[] = [];
  const makeWave = async (waiting: RepositoryRecord[], reading: ReadingList): Promise<Map<string, RepositoryRows>> => {
    const drafts: [RepositoryRecord, RowsDraft][] = [];
    let files = 0;
    const addDraft = async (repository: RepositoryRecord): Promise<void> => {
      const draft = await draftOf(repository, reading).catch((error) => fail(repository.id, error));
      if (draft) drafts.push([repository, draft]);
      files += draft?.rows.length ?? 0;
    };
    await drain(waiting, jobs, addDraft, () => files >= WAVE_FILES);
    await reading.read(options);
    const finished = new Map<string, RepositoryRows>();
    await drain([...drafts], jobs, async ([repository, draft]) => {
      const { id } = repository;
      const unread = draft.rows.find(({ text }) => !text.source);
      if (unread && drafts.length > 1) suspects.push(repository);
      else if (unread) problems.set(id, String(unread.text.reason));
      const rows = unread ? undefined : await draft.finish().catch((error) => fail(id, error));
      if (rows) finished.set(id, rows);
      if (rows && !(draft.old && isSame(draft.old, rows))) changed.add(id);
    });
    return finished;
  };
  const waiting = [...repositories];
  while (waiting.length > 0) await index.update(options, (reading) => makeWave(waiting, reading));
  for (const repository of suspects) await index.update(options, (reading) => makeWave([repository], reading));
  return { changed, problems };
}
