// What a page of results shows, as it is kept in the URL.
import type { Facets, SearchQuery } from "../../src/front/http/api-types.ts";
import { filterOf, narrowed } from "../core/links.ts";
import { hrefOf } from "../core/router.ts";

export const MODES = ["code", "paths", "definitions", "uses", "structure"] as const;
export type Mode = (typeof MODES)[number];
export type Sort = NonNullable<SearchQuery["sort"]>;
export type Facet = keyof Facets;

export const SORTS: Readonly<Record<Sort, string>> = { relevance: "Best match", date: "Newest", size: "Largest" };

export const FACETS: Readonly<Record<Facet, string>> = {
  language: "Language",
  repo: "Repository",
  org: "Organization",
  directory: "Directory",
  filename: "File name",
};
export const FACET_NAMES = Object.keys(FACETS) as Facet[];

export interface SearchState {
  readonly q: string;
  readonly mode: Mode;
  readonly sort: Sort;
  readonly exact: boolean;
  readonly chosen: Readonly<Partial<Record<Facet, string>>>;
  /** From 1. */
  readonly page: number;
  /** Cursors lead only forward, so those of the last few pages are kept. This page's is the last. */
  readonly cursors: readonly string[];
}

export const PAGE_SIZE = 20;
const KEPT_CURSORS = 10;

export function stateOf(params: URLSearchParams): SearchState {
  const cursors = params.getAll("cursor");
  return {
    q: params.get("q") ?? "",
    mode: MODES.find((mode) => mode === params.get("mode")) ?? "code",
    sort: (Object.keys(SORTS) as Sort[]).find((sort) => sort === params.get("sort")) ?? "relevance",
    exact: params.has("exact"),
    chosen: Object.fromEntries(FACET_NAMES.map((facet) => [facet, params.get(facet) || undefined])),
    page: cursors.length > 0 ? Number.parseInt(params.get("page") ?? "", 10) || 2 : 1,
    cursors,
  };
}

/** The URL of a changed state. Any change but paging returns to the first page. */
export function searchHref(change: Partial<SearchState>, state = stateOf(new URLSearchParams())): string {
  const { q, mode, sort, exact, chosen, page, cursors } = { ...state, page: 1, cursors: [], ...change };
  return hrefOf("search", {
    q,
    mode: mode !== "code" && mode,
    ...chosen,
    sort: sort !== "relevance" && sort,
    exact,
    page: page > 1 && page,
    cursor: cursors.slice(-KEPT_CURSORS),
  });
}

export const facetHref = (state: SearchState, facet: Facet, value?: string): string =>
  searchHref({ chosen: { ...state.chosen, [facet]: value } }, state);

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** The facet counts a directory's own files, so its filter leaves out what lies deeper. */
const directoryFilter = (directory: string): string =>
  `path:/^${directory === "." ? "" : escaped(`${directory}/`)}[^\\/]+$/`;

export function filtersOf({ chosen }: SearchState): string[] {
  return FACET_NAMES.flatMap((facet) => {
    const value = chosen[facet];
    if (!value) return [];
    return facet === "directory" ? directoryFilter(value) : filterOf(facet, value);
  });
}

/** What is typed, and the chosen facets as filters. */
export const fullQuery = (state: SearchState): string => narrowed(state.q, filtersOf(state));

/** Whether the box holds a query with terms and filters, and not a name or a pattern. */
export const takesQuery = (mode: Mode): boolean => mode === "code" || mode === "paths";

/** The query with a corrected word in place of the typed term, which may be several neighbouring words. */
export function corrected(q: string, term: string, word: string): string {
  const pattern = escaped(term).replace(/\s+/g, "\\s+");
  return q.replace(new RegExp(`(?<![^\\s(])${pattern}(?![^\\s)])`, "gi"), () => word);
}
