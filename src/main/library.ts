export { type DirectoryOptions, Dowse, type IndexOptions, type OpenOptions } from "../engine/dowse.ts";
export type { IndexStatus, TreeStatus } from "../engine/upkeep.ts";
export type { IndexSummary } from "../index/store/summary.ts";
export { DowseError, type ErrorCode } from "../model/errors.ts";
export type * from "../model/page.ts";
export type { CallOptions, Progress } from "../model/view.ts";
export type { GrepFile, GrepLine, GrepOptions } from "../search/grep/grep-lines.ts";
export type { FilesOptions, SearchOptions } from "../search/ranked/search.ts";
