// The URL holds the whole state. Pages read it with `useRoute`, and change it only by links and `navigate`.
import { useLayoutEffect, useReducer } from "preact/hooks";

export interface Route {
  /** The path below the base: "", "search", "file". */
  readonly page: string;
  readonly params: URLSearchParams;
  readonly hash: string;
  /** Whether Back or Forward led here, in which case the browser restores the scroll position. */
  readonly isRevisit: boolean;
  /** Whether its query is still being typed. The next draft takes its place in the history. */
  readonly isDraft: boolean;
  /** What this entry of the history showed, so that Back shows it again at once. */
  readonly shown: Map<string, unknown>;
}

interface Entry {
  readonly id: number;
  readonly isDraft: boolean;
}

const REMEMBERED_ENTRIES = 20;
const shownByEntry = new Map<number, Route["shown"]>();
const listeners = new Set<() => void>();
const base = new URL(document.baseURI);
const currentEntry = (): Entry | null => history.state;

function read(isRevisit: boolean): Route {
  if (!currentEntry()) history.replaceState({ id: Math.random(), isDraft: false }, "");
  const { id, isDraft } = currentEntry() as Entry;
  const shown = shownByEntry.get(id) ?? new Map();
  shownByEntry.set(id, shown);
  if (shownByEntry.size > REMEMBERED_ENTRIES) shownByEntry.delete([...shownByEntry.keys()][0]);
  const page = location.pathname.slice(base.pathname.length);
  const params = new URLSearchParams(location.search);
  return { page, params, hash: location.hash.slice(1), isRevisit, isDraft, shown };
}

let route = read(false);

function announce(isRevisit: boolean): void {
  route = read(isRevisit);
  for (const listener of listeners) listener();
}

export const currentRoute = (): Route => route;

export function useRoute(): Route {
  const [, update] = useReducer<number, void>((count) => count + 1, 0);
  useLayoutEffect(() => {
    listeners.add(update);
    return () => void listeners.delete(update);
  }, [update]);
  return route;
}

export interface NavigateOptions {
  /** "draft" is for each keystroke, and "commit" for Enter: together they leave one entry in the history. */
  readonly as?: "draft" | "commit" | "replace";
  readonly keepsScroll?: boolean;
}

export function navigate(href: string, { as, keepsScroll }: NavigateOptions = {}): void {
  const url = new URL(href, base);
  const replaces = as === "replace" || url.href === location.href || (as && currentEntry()?.isDraft);
  if (replaces) shownByEntry.delete(currentEntry()?.id ?? 0);
  else history.replaceState({ ...currentEntry(), isDraft: false }, "");
  history[replaces ? "replaceState" : "pushState"]({ id: Math.random(), isDraft: as === "draft" }, "", url);
  if (!keepsScroll) scrollTo(0, 0);
  announce(false);
}

export type Params = Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

/** A URL relative to the base. Empty values are left out, and slashes and colons stay readable. */
export function hrefOf(page: string, params: Params = {}, hash = ""): string {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(params)) {
    for (const value of [values].flat()) if (value || value === 0) query.append(name, String(value));
  }
  const search = query.toString().replace(/%2F|%3A/g, decodeURIComponent);
  return `${page || "./"}${search && `?${search}`}${hash && `#${hash}`}`;
}

export const isPlainClick = (event: MouseEvent): boolean =>
  event.button === 0 && !event.metaKey && !event.ctrlKey && !event.shiftKey && !event.altKey;

/** Follows the application's own links without loading the page again. One with a `target` is left to the browser. */
function followLink(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link || link.target || event.defaultPrevented || !isPlainClick(event) || !link.href.startsWith(base.href))
    return;
  event.preventDefault();
  navigate(link.href, { keepsScroll: link.hasAttribute("data-keeps-scroll") });
}

addEventListener("click", followLink);
addEventListener("popstate", () => announce(true));
