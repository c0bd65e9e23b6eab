/// <reference types="node" preserve="true" />

export type { Audience } from "../base/errors.ts";
export { DowseError, type ErrorCode } from "../base/errors.ts";
export type { BranchOptions } from "../corpus/branches.ts";
export type { AddOptions } from "../corpus/repositories/repositories.ts";
export type { DefinitionsStatus, IndexStatus, IndexSummary, TreeStatus } from "../corpus/status.ts";
export type { SyncOptions, SyncResult } from "../corpus/sync/sync.ts";
export type { DirectoryOptions, IndexOptions, OpenOptions, QuestionOptions } from "../engine/dowse.ts";
export { Dowse } from "../engine/dowse.ts";
export type { ClusterSettings } from "../model/cluster.ts";
export type { CallOptions, Progress } from "../model/corpus.ts";
export type { Definition, DefinitionKind } from "../model/definitions.ts";
export type * from "../model/page.ts";
export type { LeftMatches, LeftReason } from "../model/preview.ts";
export type { Commit, Ref, RepositoryInfo } from "../model/repositories.ts";
export type { FileLines, ReadOptions } from "../ops/browse/files.ts";
export type { GrepFile, GrepLine, GrepOptions } from "../ops/grep/options.ts";
export type { MatchOptions, MatchQuery } from "../ops/match/match-page.ts";
export type * from "../ops/rewrite/types.ts";
export type { FilesOptions, SearchOptions } from "../ops/search/search.ts";
export type { SuggestOptions } from "../ops/suggest/suggest.ts";
export type { Suggestion } from "../ops/suggest/suggestion.ts";
export type { NameOptions } from "../ops/symbols/def-refs.ts";
export type { Draft, Encoding, FilePlace, Place } from "../ops/symbols/draft.ts";
export type { LocateOptions, SymbolsOptions, UsesOptions } from "../ops/symbols/editor.ts";
export type { Name } from "../ops/symbols/name-lookup.ts";
