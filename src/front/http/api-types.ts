// What the HTTP API takes and gives: types only, so that the browser application can import them.
// Routes lie below `api/v1/` of the base path, and take their parameters in the query string.

import type { Definition } from "../../model/definitions.ts";
import type { Hit, Omission, Origin, Page } from "../../model/page.ts";
import type { Preview, PreviewQuestion } from "../../model/preview.ts";
import type { BlameRange, Ref, RepositoryInfo, SyncState } from "../../model/repositories.ts";
import type { Suggestion } from "../../ops/suggest/suggestion.ts";

export type { Definition, DefinitionKind } from "../../model/definitions.ts";
export type { Facets, FacetValue, Hit, Omission, Origin, Page, Snippet } from "../../model/page.ts";
export type { BlameRange, Ref, Suggestion };

/** Every `GET` route that answers with JSON. `raw` takes a `FileAddress` too, and answers with plain text. */
export interface Api {
  search: { query: SearchQuery; reply: PageReply };
  /** Matches paths only. Its hits have no snippets, and `q` may be empty. */
  files: { query: PageQuery; reply: PageReply };
  /** `q` is a name such as `parse` or `Parser.parse`. */
  def: { query: NameQuery; reply: PageReply };
  refs: { query: NameQuery; reply: PageReply };
  match: { query: MatchQuery; reply: PageReply };
  /** `q` is the pattern. Nothing is changed. */
  rewrite: { query: PreviewQuestion & { readonly q: string }; reply: Preview };
  suggest: { query: SuggestQuery; reply: SuggestReply };
  grep: { query: GrepQuery; reply: GrepReply };
  file: { query: FileAddress; reply: FileReply };
  lines: { query: LinesQuery; reply: LinesReply };
  tree: { query: TreeQuery; reply: TreeReply };
  blame: { query: FileAddress; reply: BlameReply };
  origins: { query: OriginsQuery; reply: OriginsReply };
  repos: { query: NoQuery; reply: ReposReply };
  examples: { query: NoQuery; reply: ExamplesReply };
  me: { query: NoQuery; reply: MeReply };
}

export type NoQuery = Record<never, never>;

export interface PageQuery {
  readonly q: string;
  /** The most files on the page. Default: 20. */
  readonly limit?: number;
  /** The `next` of the previous page. */
  readonly cursor?: string;
  /** No other styles and no typos. */
  readonly exact?: boolean;
  readonly sort?: "relevance" | "date" | "size";
}

export interface SearchQuery extends PageQuery {
  /** The most snippets per hit, or 0 for every matching line. Default: 3. */
  readonly snippets?: number;
}

export interface NameQuery extends PageQuery {
  /** Globs for the branches and tags to search instead of the default branches. */
  readonly branch?: readonly string[];
}

/** `q` is a pattern, and is empty if `rules` has the text of a rule file. */
export interface MatchQuery extends Omit<NameQuery, "exact" | "sort"> {
  readonly rules?: string;
  readonly lang?: string;
  /** Filters on files, as in a query. */
  readonly where?: string;
}

export interface PageReply extends Page {
  /** What the user should be told besides the answer, such as that a filter matches no file. */
  readonly notices?: readonly string[];
}

export interface SuggestQuery {
  /** The query as typed so far. Its last term is completed. */
  readonly q: string;
  /** Default: 10. */
  readonly limit?: number;
}

export interface SuggestReply {
  readonly suggestions: readonly Suggestion[];
}

export interface GrepQuery {
  /** A regex in ripgrep's dialect, or several, of which a line must match any. */
  readonly q: string | readonly string[];
  readonly ignoreCase?: boolean;
  readonly smartCase?: boolean;
  readonly fixedStrings?: boolean;
  readonly word?: boolean;
  /** May be given several times, as may the other lists. */
  readonly glob?: readonly string[];
  readonly iglob?: readonly string[];
  readonly type?: readonly string[];
  readonly typeNot?: readonly string[];
  readonly hidden?: boolean;
  /** Globs for the branches and tags to search instead of the default branches. */
  readonly branch?: readonly string[];
  /** An organization, a repository, or a repository's name and a path in it. */
  readonly below?: string;
  /** The most lines of each file. */
  readonly maxCount?: number;
  /** The most lines. Default: 1,000. */
  readonly limit?: number;
  readonly cursor?: string;
}

export interface GrepReply {
  /** In the order of their paths. The last may go on in the next page. */
  readonly files: readonly {
    readonly repo: string;
    readonly path: string;
    /** With `branch`: all that have this content at this path. */
    readonly branches?: readonly string[];
    readonly lines: readonly { readonly line: number; readonly text: string }[];
  }[];
  readonly omissions: readonly Omission[];
  readonly next: string | null;
}

/** A hit's `repo` and `path`, and one of its `branches`. */
export interface FileAddress {
  readonly repo: string;
  readonly path: string;
  /** The name of an indexed branch or tag, or the commit at which it stands. Default: the default branch. */
  readonly ref?: string;
}

export interface LinesQuery extends FileAddress {
  /** From 1, both included. Default: the first and the last. */
  readonly from?: number;
  readonly to?: number;
}

export interface LinesReply {
  /** The number of the first of `lines`. */
  readonly from: number;
  /** Without line ends or byte order mark. Fewer than asked for if they would pass the limit of size: ask for the rest. */
  readonly lines: readonly string[];
  /** Of the whole file. */
  readonly lineCount: number;
}

/** A file, with as many of its first lines as fit. */
export interface FileReply extends LinesReply, Pick<Hit, "repo" | "path" | "language" | "url" | "lastCommit"> {
  /** "partlyBinary" has the text of a file that holds NULs, with U+001A in their place. "binary" and "omitted" have no lines. */
  readonly kind: "text" | "binary" | "partlyBinary" | "omitted";
  /** Of the stored text, in bytes. */
  readonly size: number;
  readonly outline: readonly Definition[];
  /** The one shown. None in a directory that has no branches. */
  readonly ref?: Ref;
  /** Those that have a file at this path, the default branch first. */
  readonly refs: readonly Ref[];
}

export interface TreeQuery extends Omit<FileAddress, "path"> {
  /** A directory, without a slash at either end. Default: the repository's root. */
  readonly path?: string;
}

export interface TreeReply {
  /** Directories first, then by name. */
  readonly entries: readonly { readonly name: string; readonly kind: "directory" | "file" }[];
}

export interface BlameReply {
  /** In order, and together all lines. `from` and `to` are both included. */
  readonly ranges: readonly BlameRange[];
}

export interface OriginsQuery {
  readonly repo: string;
  readonly path: readonly string[];
}

export interface OriginsReply {
  /** In the order asked. */
  readonly origins: readonly (Origin & { readonly path: string })[];
}

/** A directory that was given to `serve` has no `refs`, and no `syncedAt`, as it is always fresh. */
export type RepositoryStatus = Omit<RepositoryInfo, "source">;

export interface ReposReply {
  /** Those that the caller may read, by name. */
  readonly repositories: readonly RepositoryStatus[];
  /** What could not be indexed in them. */
  readonly omissions: readonly Omission[];
  /** For administrators, when named repositories are served. */
  readonly sync?: SyncState;
}

export interface ExamplesReply {
  /** Queries that find something in the code that the caller may read, each with the part of the syntax that it shows. */
  readonly examples: readonly { readonly query: string; readonly description: string }[];
}

export interface MeReply {
  readonly name: string;
  readonly isAdmin: boolean;
  readonly masksEmail: boolean;
  /** dowse's. */
  readonly version: string;
}
