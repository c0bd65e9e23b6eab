// What Zoekt says of a repository.

import { crc32 } from "node:zlib";
import { within } from "../../../corpus/scopes.ts";
import type { CallOptions, Corpus } from "../../../model/corpus.ts";
import type { Repository } from "../../../model/repositories.ts";
import type { Scope } from "../../../model/store.ts";
import { EveryMatch } from "../../../ops/search/every-match.ts";
import type { QueryPlan } from "../../../ops/search/plan.ts";
import { totalsOf } from "../../../store/named/totals.ts";
import { lastAtMost } from "../../../text/binary-search.ts";
import type { ListRequest } from "./requests.ts";

/** Go's zero time. */
const NEVER = "0001-01-01T00:00:00Z";

/** It stays the same while the name does. Zoekt takes 0 for none. */
export const idOf = (name: string): number => crc32(name) || 1;

/** Go templates for a file's address on its host, and for what is added to lead to a line. */
export function templatesOf(repository: Repository): { file: string; line: string } {
  const [, base] = /^(.*)\/VERSION\/PATH$/.exec(repository.linkTo("VERSION", "PATH") ?? "") ?? [];
  if (!base) return { file: "", line: "" };
  return { file: `{{URLJoinPath ${JSON.stringify(base)} .Version .Path}}`, line: "#L{{.LineNumber}}" };
}

/** Zoekt searches every branch that it has. */
export function scopeOf(corpus: Corpus, ids?: readonly number[]): Scope {
  const scope = corpus.everyRef;
  if (!ids) return scope;
  const wanted = new Set(ids);
  const rows = new Uint8Array(scope.end);
  for (const { name, start, end } of corpus.repositories) if (wanted.has(idOf(name))) rows.fill(1, start, end);
  return { ...scope, mask: within(scope, rows) };
}

/** Those that have any of these ascending rows. */
export const holding = (repositories: readonly Repository[], rows: Uint32Array): Repository[] =>
  repositories.filter(({ start, end }) => start < end && rows[lastAtMost(rows, end - 1)] >= start);

const NO_STATS = {
  Repos: 0,
  Shards: 0,
  Documents: 0,
  IndexBytes: 0,
  ContentBytes: 0,
  NewLinesCount: 0,
  DefaultBranchNewLinesCount: 0,
  OtherBranchesNewLinesCount: 0,
};

function entryOf(corpus: Corpus, repository: Repository, indexTime: string) {
  const { name, url = "", refs, isFork, isArchived, isPublic } = repository;
  const shown = { start: repository.start, end: repository.end, mask: corpus.everyRef.mask };
  const totals = repository.elsewhere ?? totalsOf(shown, corpus.snapshot.rows, corpus.scope, corpus);
  const Stats = {
    ...NO_STATS,
    Shards: 1,
    Documents: totals.rows,
    ContentBytes: totals.bytes,
    NewLinesCount: totals.lines,
    DefaultBranchNewLinesCount: totals.defaultLines,
    OtherBranchesNewLinesCount: totals.lines - totals.defaultLines,
  };
  const templates = templatesOf(repository);
  const digit = (holds?: boolean): string => (holds ? "1" : "0");
  return {
    Repository: {
      TenantID: 0,
      ID: idOf(name),
      Name: name,
      URL: url,
      Metadata: null,
      Source: "",
      Branches: refs.map(({ name, commit }) => ({ Name: name, Version: commit })),
      SubRepoMap: null,
      CommitURLTemplate: url && `{{URLJoinPath ${JSON.stringify(url)} "commit" .Version}}`,
      FileURLTemplate: templates.file,
      LineFragmentTemplate: templates.line,
      RawConfig: { fork: digit(isFork), archived: digit(isArchived), public: digit(isPublic) },
      Rank: 0,
      IndexOptions: "",
      HasSymbols: true,
      Tombstone: false,
      LatestCommitDate: totals.changedAt ? new Date(totals.changedAt).toISOString() : NEVER,
    },
    IndexMetadata: {
      IndexFormatVersion: 0,
      IndexFeatureVersion: 0,
      IndexMinReaderVersion: 0,
      IndexTime: indexTime,
      PlainASCII: false,
      LanguageMap: {},
      ZoektVersion: "",
      ID: "",
    },
    Stats,
  };
}

/** The repositories that have a file that matches, or all if there is no query. */
export async function zoektList(
  corpus: Corpus,
  plan: QueryPlan | undefined,
  { Opts, signal }: ListRequest & CallOptions,
) {
  const matches = plan && (await EveryMatch.of({ ...corpus, scope: corpus.everyRef }, plan, signal));
  const repositories = matches ? holding(corpus.repositories, matches.rows) : corpus.repositories;
  const status = await corpus.syncStatus({ signal });
  // What is not synced is always fresh.
  const timeOf = (one: Repository): string =>
    new Date(status ? (status.freshnessOf(one).syncedAt ?? 0) : Date.now()).toISOString();
  const entries = repositories.map((repository) => entryOf(corpus, repository, timeOf(repository)));
  const Stats = { ...NO_STATS, Repos: entries.length };
  for (const entry of entries)
    for (const key of Object.keys(Stats) as (keyof typeof Stats)[]) Stats[key] += entry.Stats[key];
  const brief = entries.map(({ Repository: { ID, HasSymbols, Branches }, IndexMetadata: { IndexTime } }) => [
    ID,
    { HasSymbols, Branches, IndexTimeUnix: Math.floor(Date.parse(IndexTime) / 1000) },
  ]);
  const isBrief = Opts.Field === 2;
  return {
    List: {
      Repos: isBrief ? null : entries,
      ReposMap: isBrief ? Object.fromEntries(brief) : null,
      Crashes: corpus.cut ? 1 : 0,
      Stats,
    },
  };
}
