import type { ClusterSettings } from "../model/cluster.ts";
import type { CallOptions } from "../model/corpus.ts";
import type { CorpusSource } from "./ask.ts";

export interface OpenOptions {
  /** Where indexes are kept. Default: `DOWSE_HOME`, or else the platform's directory for a user's data. */
  readonly home?: string;
  /** False answers from the last `index()` without looking at the disk, for trees that do not change. */
  readonly live?: boolean;
  /** False has each query check every file instead of watching for changes, which suits a single query. */
  readonly watch?: boolean;
  /** Keeps the named repositories in OpenSearch, or with null in `home`. Default: as `DOWSE_OPENSEARCH_URL` and the like say. */
  readonly cluster?: ClusterSettings | null;
}

export interface DirectoryOptions extends CallOptions {
  /** The directory to search, with all below it. Default: the current one. */
  readonly dir?: string;
  /** Searches all named repositories instead. */
  readonly all?: boolean;
  /** @internal Searches this corpus instead. */
  readonly source?: CorpusSource;
}

export interface IndexOptions extends CallOptions {
  /** False returns once text is searchable. */
  readonly definitions?: boolean;
}
