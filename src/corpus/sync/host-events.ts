// What a code host's webhook is about. An event only chooses among the repositories and sources that are known.
import { isWithin } from "../../text/paths.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import { keyOf, type ListEntry } from "../repositories/list.ts";
import { hostedIdOf } from "./discovery.ts";

/** Plain data, for any thread. */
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

interface Targets {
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
): Targets {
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
