/// <reference types="node" preserve="true" />

export { Dowse } from "../engine/dowse.ts";
export type { DirectoryOptions, IndexOptions, OpenOptions } from "../engine/options.ts";
export type { AddOptions } from "../engine/repositories/repositories.ts";
export type { SyncOptions, SyncResult } from "../engine/repositories/sync.ts";
export type { DefinitionsStatus, IndexStatus, TreeStatus } from "../engine/status.ts";
export type { IndexSummary } from "../index/store/summary.ts";
export type { ClusterSettings } from "../model/cluster.ts";
export type { Definition, DefinitionKind } from "../model/definitions.ts";
export { DowseError, type ErrorCode } from "../model/errors.ts";
export type * from "../model/page.ts";
export type { Audience } from "../model/remedy.ts";
export type { Commit, Ref, RepositoryInfo } from "../model/repositories.ts";
export type { CallOptions, Progress } from "../model/view.ts";
export type * from "../rewrite/types.ts";
export type { Name } from "../search/definitions/name.ts";
export type { NameOptions } from "../search/definitions/name-page.ts";
export type { Draft } from "../search/editing/draft.ts";
export type { LocateOptions, UsesOptions } from "../search/editing/locate.ts";
export type { Encoding, FilePlace, Place } from "../search/editing/place.ts";
export type { SymbolsOptions } from "../search/editing/symbols.ts";
export type { GrepFile, GrepLine, GrepOptions } from "../search/grep/grep-lines.ts";
export type { FileLines, ReadOptions } from "../search/lines/read.ts";
export type { BranchOptions } from "../search/named/branches.ts";
export type { FilesOptions, SearchOptions } from "../search/ranked/search.ts";
export type { Sort } from "../search/sorting.ts";
export type { MatchOptions, MatchQuery } from "../search/structural/match-page.ts";
export type { Suggestion, SuggestOptions } from "../search/suggest/suggest.ts";
