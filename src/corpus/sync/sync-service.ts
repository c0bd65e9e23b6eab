import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { ignoreExpected, unlessFailing } from "../../base/errors.ts";
import { runDirectoryOf } from "../../base/home.ts";
import type { Listing } from "../../model/listing.ts";
import type { RepositoryInfo } from "../../model/repositories.ts";
import { realDirectory } from "../../sources/entries.ts";
import { LiveListing } from "../../sources/live-listing.ts";
import { isWithin } from "../../text/paths.ts";
import type { Home } from "../home.ts";
import type { LazyStore } from "../installation.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import { readList } from "../repositories/list.ts";
import { keyOf, type ListEntry } from "../repositories/list-entries.ts";
import type { NamedStore } from "../repositories/store.ts";
import { hostedIdOf } from "./discovery.ts";
import { makePrivate } from "./fetch.ts";
import { type OnState, SyncScheduler } from "./scheduler.ts";
import { requestListings, syncStatusOf } from "./sync-status.ts";

/** What a code host's webhook is about, as plain data for any thread. It only chooses among the known repositories and sources. */
export interface HostEvent {
  /** The repository's addresses, and its id on the host. */
  readonly urls: readonly string[];
  readonly id?: number;
  /** Paths of projects or groups, from GitLab's events that have no address. */
  readonly paths: readonly string[];
  readonly isPrivate: boolean;
  /** Its commits may have changed. */
  readonly isPush: boolean;
  /** It was created, deleted, renamed or the like, so that its owner's listing has changed. */
  readonly changesListing: boolean;
}

interface EventTargets {
  readonly pushed: readonly RepositoryRecord[];
  /** Those that are public in the catalog, and private by the event. */
  readonly madePrivate: readonly RepositoryRecord[];
  /** Those to list. */
  readonly sources: readonly ListEntry[];
}

/** One repository is the same whether it is reached by https, by ssh or in a browser. */
const placeOf = (url: string): string =>
  url
    .toLowerCase()
    .replace(/^(?:[a-z+]+:\/\/(?:[^/@]*@)?([^/:]*)(?::\d+)?\/|(?:[^/@]*@)?([^/:]+):\/?)/, "$1$2/")
    .replace(/(\/?\.git)?\/*$/, "");

export function targetsOf(
  event: HostEvent,
  catalog: readonly RepositoryRecord[],
  entries: readonly ListEntry[],
): EventTargets {
  const places = event.urls.map(placeOf);
  const hosted = entries.flatMap((entry) => ("owner" in entry ? entry : []));
  const hosts = hosted.filter(({ url }) => places.some((place) => isWithin(place, placeOf(`${url}/`))));
  const ids = new Set(hosts.flatMap((host) => (event.id === undefined ? [] : hostedIdOf(host, event.id))));
  const isAtPlace = ({ location, web }: RepositoryRecord): boolean =>
    (web ? [location, web.webUrl] : [location]).some((url) => places.includes(placeOf(url)));
  const meant = catalog.filter(
    (one) => one.kind === "git" && !one.isUnreachable && (ids.has(one.id) || isAtPlace(one)),
  );
  // Another repository has taken its name. To fetch that would give its code to the readers of the former one.
  const isReplaced = ({ id, ownName }: RepositoryRecord): boolean =>
    ownName !== undefined && ids.size > 0 && !ids.has(id);
  const madePrivate = meant.filter(({ isPublic }) => isPublic && event.isPrivate);
  // Gitea has no event for a rename or a change of visibility, so a push is the first sign of those.
  const isOutdated = (one: RepositoryRecord): boolean =>
    isReplaced(one) || !isAtPlace(one) || madePrivate.includes(one);
  const keys = new Set(meant.flatMap((one) => (event.changesListing || isOutdated(one) ? one.entry : [])));
  const owns = ({ kind, url, owner }: (typeof hosted)[number]): boolean =>
    places.some((place) => isWithin(place, placeOf(`${url}/${owner}`))) ||
    (kind === "gitlab" && event.paths.some((path) => isWithin(path.toLowerCase(), owner.toLowerCase())));
  return {
    pushed: event.isPush ? meant.filter((one) => !isReplaced(one)) : [],
    madePrivate,
    sources: hosted.filter((entry) => keys.has(keyOf(entry)) || (event.changesListing && owns(entry))),
  };
}

/** How long the events of one save or checkout are gathered. */
const GATHER_MS = 200;

/** How often directories that another process added are taken up, and those without events are compared. */
const REFRESH_MS = 10_000;

interface DirectoryWatch {
  readonly live: LiveListing;
  record: RepositoryRecord;
  seen?: Listing;
  timer?: NodeJS.Timeout;
}

/**
 * Calls back when the files of a named directory on this machine have changed, and once when it first knows them, until the
 * returned function is called. If `catalog` fails with a `DowseError`, which every sync and query reports, the watches stay.
 */
function watchDirectories(
  home: Home,
  catalog: () => Promise<readonly RepositoryRecord[]>,
  onChange: (repository: RepositoryRecord) => void,
): () => void {
  const watchesById = new Map<string, DirectoryWatch>();
  let isClosed = false;

  function keepOnly(directories: readonly RepositoryRecord[]): void {
    const ids = new Set(directories.map(({ id }) => id));
    for (const [id, { live, timer }] of watchesById) {
      if (ids.has(id)) continue;
      clearTimeout(timer);
      live.close();
      watchesById.delete(id);
    }
  }

  /** Without events this compares every file. A directory that cannot be listed is for a sync to report. */
  async function check(watch: DirectoryWatch): Promise<void> {
    clearTimeout(watch.timer);
    watch.timer = undefined;
    const listing = await watch.live.current().catch(() => undefined);
    if (listing === watch.seen || watchesById.get(watch.record.id) !== watch) return;
    watch.seen = listing;
    onChange(watch.record);
  }

  function open(record: RepositoryRecord): DirectoryWatch | undefined {
    // It may be gone, which a scheduled sync reports, or be another machine's.
    const root = unlessFailing(() => realDirectory(record.location));
    if (root === undefined) return undefined;
    // Where the home lies in the directory, each sync is an event that would start the next at once.
    const events = home.isListedIn(root) ? undefined : { barrierDir: runDirectoryOf(home.path) };
    const watch: DirectoryWatch = { live: new LiveListing(root, undefined, { watch: events }), record };
    watch.live.onChange = () => (watch.timer ??= setTimeout(check, GATHER_MS, watch));
    watchesById.set(record.id, watch);
    return watch;
  }

  async function refresh(): Promise<void> {
    const records = (await catalog().catch(ignoreExpected)) ?? Array.from(watchesById.values(), ({ record }) => record);
    if (isClosed) return;
    const directories = records.filter(({ kind, isUnreachable }) => kind === "directory" && !isUnreachable);
    keepOnly(directories);
    for (const record of directories) {
      const watch = watchesById.get(record.id) ?? open(record);
      if (watch) void check(Object.assign(watch, { record }));
    }
  }

  const timer = setInterval(refresh, REFRESH_MS);
  void refresh();
  return () => {
    isClosed = true;
    clearInterval(timer);
    keepOnly([]);
  };
}

/** Service managers wait 30 seconds or more before they kill. */
const GRACE_MS = 20_000;
/** A host may announce a change a moment before its listing shows it. */
const SETTLE_MS = 1000;

/** Counts for metrics. They name no repository. */
export interface SyncFigures {
  readonly states: Partial<Record<RepositoryInfo["state"], number>>;
  readonly errors: number;
  readonly longestRunningMs: number;
}

/** Keeps the named repositories fresh: on a schedule, after a host's event, and when a directory changes. */
export class SyncService {
  readonly #store: LazyStore;
  readonly #scheduler: SyncScheduler | undefined;
  readonly #stopWatching: (() => void) | undefined;
  readonly #closing = new AbortController();
  readonly #requests = new Set<Promise<unknown>>();

  /** With `everyMs` 0 nothing is synced on a schedule. The store stays the caller's to close. */
  constructor(store: LazyStore, everyMs: number, onState: OnState) {
    this.#store = store;
    // Such a server of a cluster only leaves requests for the indexers.
    if (store.cluster && everyMs === 0) return;
    setMaxListeners(0, this.#closing.signal);
    this.#scheduler = new SyncScheduler(this.#store, everyMs, this.#closing.signal, onState);
    this.#stopWatching = watchDirectories(
      store.home,
      async () => (await this.#store.get()).catalog({}),
      // The scheduler reports a store that cannot be reached.
      (record) => this.#request((store) => store.schedule.want([record])).catch(() => {}),
    );
  }

  /** Has the repositories fetched and the sources listed that an event is about, and tells whether there are any. */
  notify(event: HostEvent): Promise<boolean> {
    return this.#request(async (store) => {
      // While the list has a mistake, pushes are still noted for later.
      const list = readList(store.documents);
      const entries = await list.catch(() => undefined);
      const { pushed, madePrivate, sources } = targetsOf(event, await store.catalog({}), entries ?? []);
      if (madePrivate.length > 0) await makePrivate(store, madePrivate, { signal: this.#closing.signal });
      await store.schedule.want(pushed);
      if (sources.length > 0) {
        this.#scheduler?.wake();
        await sleep(SETTLE_MS);
        await requestListings(store.documents, sources.map(keyOf));
      }
      if (pushed.length === 0) await list;
      return pushed.length + sources.length > 0;
    });
  }

  async figures(): Promise<SyncFigures> {
    const { catalog, of, errors } = await syncStatusOf(await this.#store.get(), {});
    const [states, now]: [SyncFigures["states"], number] = [{}, Date.now()];
    let earliest = now;
    for (const { state, syncingSince } of catalog.map(of)) {
      states[state] = (states[state] ?? 0) + 1;
      if (syncingSince) earliest = Math.min(earliest, Date.parse(syncingSince));
    }
    return { states, errors: errors.length, longestRunningMs: now - earliest };
  }

  /** Lets the syncs under way go on for a while. The index is safe wherever they stop. */
  async close(): Promise<void> {
    this.#stopWatching?.();
    const timer = setTimeout(() => this.#closing.abort(), GRACE_MS);
    await Promise.allSettled([this.#scheduler?.finish(), ...this.#requests]);
    clearTimeout(timer);
  }

  async #request<T>(leave: (store: NamedStore) => Promise<T>): Promise<T> {
    const request = this.#store.get().then(leave);
    this.#requests.add(request);
    try {
      return await request;
    } finally {
      this.#requests.delete(request);
      this.#scheduler?.wake();
    }
  }
}
