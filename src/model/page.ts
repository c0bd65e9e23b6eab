import type { Definition } from "./definitions.ts";

/** The ways in which a term matches, best first. All but `typo` are direct matches. */
export const MATCH_KINDS = ["word", "case", "style", "part", "typo"] as const;
export type MatchKind = (typeof MATCH_KINDS)[number];

export const SORTS = ["relevance", "date", "size"] as const;
export type Sort = (typeof SORTS)[number];

/** Something that could not be searched. */
export interface Omission {
  readonly path: string;
  /** Set if it is only about one line of the file. */
  readonly line?: number;
  readonly reason: string;
}

export const placeOf = ({ path, line }: Omission): string => (line === undefined ? path : `${path}:${line}`);

export interface Snippet {
  /** From 1. */
  readonly line: number;
  /** Where the first highlight starts, in bytes from 1. */
  readonly column: number;
  readonly text: string;
  /** Half-open ranges of UTF-16 units in `text`. */
  readonly highlights: readonly (readonly [number, number])[];
  /** Set when `text` is only a window of a long line. */
  readonly truncated?: true;
  /** The definition whose name is matched on this line. */
  readonly defines?: Definition;
  /** Otherwise the innermost one that the line lies in. */
  readonly within?: Definition;
  /** From `match`: the syntax node that starts on this line. */
  readonly node?: MatchedNode;
}

export interface Position {
  /** From 1. */
  readonly line: number;
  /** In bytes from 1. */
  readonly column: number;
  /** In bytes from 0, not counting a byte order mark. */
  readonly offset: number;
}

export interface MatchedNode {
  readonly start: Position;
  /** Just after its last byte. */
  readonly end: Position;
  readonly text: string;
  /** The text of each metavariable and transform, by its name without dollars. */
  readonly captures: Readonly<Record<string, string>>;
  /** The id of the rule that it matches. */
  readonly rule?: string;
  readonly message?: string;
}

export interface Hit {
  readonly repo: string;
  /** Relative to the directory searched, or to the named repository. */
  readonly path: string;
  readonly language: string | null;
  /** In a named repository: the branches and tags that have this content at this path, the default branch first. */
  readonly branches?: readonly string[];
  /** The first of those, as it was synced. In a checkout, only a file that is committed as it is has one. */
  readonly commit?: string;
  /** The permanent link to the file, at the best snippet's line, on its code host. */
  readonly url?: string;
  /** The commit that gave the file its content. The date is an ISO 8601 time. */
  readonly lastCommit?: { readonly id: string; readonly author: string; readonly email: string; readonly date: string };
  /** How the file's worst term matches. */
  readonly match: MatchKind;
  /** Best first. A hit by its path alone has the file's head, without highlights. */
  readonly snippets: readonly Snippet[];
  /** How many matching lines are not among the snippets, if any. */
  readonly moreLines?: number;
  /** Where terms match in `path`, if they do. */
  readonly pathHighlights?: readonly (readonly [number, number])[];
  /** With `type:repo` a hit is a repository, with an empty `path`, and this many of its files match. */
  readonly files?: number;
  /** With `explain`: the points that each signal gave. Hits are ordered by their sum. */
  readonly signals?: Readonly<Record<string, number>>;
}

export interface Correction {
  readonly term: string;
  readonly word: string;
  readonly edits: number;
  readonly files: number;
}

export interface FacetValue {
  readonly value: string;
  readonly files: number;
}

export type Facets = Readonly<Record<"repo" | "org" | "language" | "filename" | "directory", readonly FacetValue[]>>;

export interface Page {
  readonly query: string;
  /** Exact counts of hits. `typo` is null when typos were not looked up. */
  readonly total: { readonly direct: number; readonly typo: number | null };
  readonly corrections: readonly Correction[];
  readonly hits: readonly Hit[];
  readonly facets: Facets;
  readonly omissions: readonly Omission[];
  /** The cursor of the following page. */
  readonly next: string | null;
}

/** Where a file comes from, as far as that is known. */
export type Origin = Pick<Hit, "branches" | "commit" | "url" | "lastCommit">;
