// Zoekt's two calls as operations: its list of repositories, and its search.
import { crc32 } from "node:zlib";
import { countIn, within } from "../../../corpus/scopes.ts";
import type { CallOptions, Corpus } from "../../../model/corpus.ts";
import { MAX_ZOEKT_FILES, MAX_ZOEKT_MATCHES } from "../../../model/limits.ts";
import type { Repository } from "../../../model/repositories.ts";
import { allOf, NO_ROWS, repositoriesNamed } from "../../../model/repository-filter.ts";
import { operation, type Prepared } from "../../../ops/operation.ts";
import { EveryMatch, type MatchedFile } from "../../../ops/search/every-match.ts";
import { type QueryPlan, repositoriesFor } from "../../../ops/search/plan.ts";
import { planQuery } from "../../../ops/search/planner.ts";
import { parseZoektQuery } from "../../../query/zoekt/parser.ts";
import { totalsOf } from "../../../store/named/totals.ts";
import { lastAtMost } from "../../../text/binary-search.ts";
import { Allowance, Parts } from "./parts.ts";
import type { ListRequest, SearchRequest } from "./routes.ts";

/** Go's zero time. */
const NEVER = "0001-01-01T00:00:00Z";

/** It stays the same while the name does. Zoekt takes 0 for none. */
const idOf = (name: string): number => crc32(name) || 1;

/** Go templates for a file's address on its host, and for what is added to lead to a line. */
export function templatesOf(repository: Repository): { file: string; line: string } {
  const [, base] = /^(.*)\/VERSION\/PATH$/.exec(repository.linkTo("VERSION", "PATH") ?? "") ?? [];
  if (!base) return { file: "", line: "" };
  return { file: `{{URLJoinPath ${JSON.stringify(base)} .Version .Path}}`, line: "#L{{.LineNumber}}" };
}

/** Zoekt searches every branch that it has. `ids` chooses some repositories. */
function everyBranchOf(corpus: Corpus, ids?: readonly number[]): Corpus {
  const scope = corpus.everyRef;
  if (!ids) return { ...corpus, scope };
  const wanted = new Set(ids);
  const rows = new Uint8Array(scope.end);
  for (const { name, start, end } of corpus.repositories) if (wanted.has(idOf(name))) rows.fill(1, start, end);
  return { ...corpus, scope: { ...scope, mask: within(scope, rows) } };
}

/** Those that have any of these ascending rows. */
const holding = (repositories: readonly Repository[], rows: Uint32Array): Repository[] =>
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
async function zoektList(corpus: Corpus, plan: QueryPlan | undefined, { Opts, signal }: ListRequest & CallOptions) {
  const matches = plan && (await EveryMatch.of(everyBranchOf(corpus), plan, signal));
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
  const [Repos, ReposMap] = Opts.Field === 2 ? [null, Object.fromEntries(brief)] : [entries, null];
  return { List: { Repos, ReposMap, Crashes: corpus.cut ? 1 : 0, Stats } };
}

type Options = SearchRequest["Opts"];

/** Clients check that every counter is there, though most tell of Zoekt's own index. */
const COUNTERS = Object.fromEntries(
  `ContentBytesLoaded IndexBytesLoaded Crashes FileCount ShardFilesConsidered FilesConsidered FilesLoaded FilesSkipped
   ShardsScanned ShardsSkipped ShardsSkippedFilter MatchCount NgramMatches NgramLookups Wait MatchTreeConstruction
   MatchTreeSearch RegexpsConsidered FlushReason Priority MaxPendingPriority`
    .split(/\s+/)
    .map((name) => [name, 0]),
);

const orAll = (limit: number): number => limit || Number.POSITIVE_INFINITY;

function fileOf(corpus: Corpus, file: MatchedFile, options: Options, allowance: Allowance) {
  const { row, path, language, signals, refs, text } = file;
  const name = corpus.repositoryOf(row).name;
  const Content = options.Whole ? allowance.encode(text.bytes) : undefined;
  const form = options.ChunkMatches ? "chunks" : "lines";
  const { count, parts } = new Parts(file, options.NumContextLines)[form](allowance);
  const shown = {
    FileName: path.toWellFormed(),
    Repository: name,
    Version: refs.at(0)?.commit,
    Language: language ?? "",
    Debug: options.DebugScore ? JSON.stringify(signals) : undefined,
    Branches: refs.length > 0 ? refs.map((ref) => ref.name) : undefined,
    ...parts,
    Content,
    Checksum: "",
    Score: Object.values(signals).reduce((sum, points) => sum + points, 0),
    RepositoryID: idOf(name),
  };
  return { shown, count: count + file.moreLines };
}

/** The best files that the limits allow, and the counters that tell of the rest. */
async function filesOf(corpus: Corpus, matches: EveryMatch, options: Options) {
  const [mostFiles, mostMatches] = [orAll(options.MaxDocDisplayCount), orAll(options.MaxMatchDisplayCount)];
  const allowance = new Allowance(Math.min(mostMatches, MAX_ZOEKT_MATCHES));
  const batches = matches.files({
    files: options.ShardRepoMaxMatchCount
      ? Number.POSITIVE_INFINITY
      : Math.min(mostFiles, mostMatches, MAX_ZOEKT_FILES),
    lines: () => allowance.matches,
    context: options.Whole ? Number.POSITIVE_INFINITY : options.NumContextLines,
  });
  const Files: ReturnType<typeof fileOf>["shown"][] = [];
  const seen = new Set<number>();
  const countsByRepository = new Map<string, number>();
  let MatchCount = 0;
  const isDisplayed = (): boolean =>
    Files.length >= mostFiles || (allowance.matches <= 0 && mostMatches <= MAX_ZOEKT_MATCHES);
  const isStopped = (): boolean =>
    allowance.isSpent || Files.length >= MAX_ZOEKT_FILES || MatchCount >= orAll(options.TotalMaxMatchCount);
  for await (const batch of batches) {
    for (const file of batch) {
      if (isDisplayed() || isStopped()) break;
      seen.add(file.row);
      const repository = corpus.repositoryOf(file.row).name;
      const earlier = countsByRepository.get(repository) ?? 0;
      if (earlier >= orAll(options.ShardRepoMaxMatchCount)) continue;
      const { shown, count } = fileOf(corpus, file, options, allowance);
      Files.push(shown);
      countsByRepository.set(repository, earlier + count);
      MatchCount += count;
    }
    if (isDisplayed() || isStopped()) break;
  }
  // Files that the client chose not to see are counted. Those that any other limit cuts off are skipped.
  const FilesSkipped = (isDisplayed() ? seen.size : matches.rows.length) - Files.length;
  if (isDisplayed()) MatchCount += matches.linesBesides(seen);
  const FileCount = matches.rows.length - FilesSkipped;
  return { Files: Files.length > 0 ? Files : null, FileCount, MatchCount, FilesSkipped, FilesLoaded: seen.size };
}

async function zoektSearch(whole: Corpus, plan: QueryPlan, { RepoIDs, Opts, signal }: SearchRequest & CallOptions) {
  const start = performance.now();
  const corpus = everyBranchOf(whole, RepoIDs);
  const matches = await EveryMatch.of(corpus, plan, signal);
  const repositories = holding(corpus.repositories, matches.rows);
  const found = Opts.EstimateDocCount
    ? { Files: null, ShardFilesConsidered: repositories.reduce((sum, rows) => sum + countIn(corpus.scope, rows), 0) }
    : await filesOf(corpus, matches, Opts);
  const shown = new Set(found.Files?.map(({ Repository }) => Repository));
  const templates = repositories
    .filter(({ name }) => shown.has(name))
    .map((one) => [one.name, templatesOf(one)] as const);
  const omissions = await matches.evaluation.omissions();
  return {
    Result: {
      ...COUNTERS,
      ...found,
      FilesConsidered: matches.rows.length,
      // Zoekt's clients take this for a sign that the answer is incomplete.
      Crashes: corpus.cut ? 1 : 0,
      ShardsScanned: repositories.length,
      RepoURLs: Object.fromEntries(templates.map(([name, { file }]) => [name, file])),
      LineFragments: Object.fromEntries(templates.map(([name, { line }]) => [name, line])),
      Omissions: omissions.length > 0 ? omissions : undefined,
      Duration: Math.round((performance.now() - start) * 1e6),
    },
  };
}

const planOf = (query: string): QueryPlan => planQuery(parseZoektQuery(query), { exact: true });

function prepareSearch(request: SearchRequest & CallOptions): Prepared<object> {
  const plan = planOf(request.Q);
  const ids = request.RepoIDs && new Set(request.RepoIDs);
  const chosen = repositoriesNamed((name) => ids?.has(idOf(name)) ?? true);
  return {
    filter: () => allOf(chosen, repositoriesFor(plan.condition)),
    run: (all) => zoektSearch(all, plan, request),
  };
}

function prepareList(request: ListRequest & CallOptions): Prepared<object> {
  const plan = request.Q.trim() === "" ? undefined : planOf(request.Q);
  return {
    filter: () => (plan ? repositoriesFor(plan.condition) : NO_ROWS),
    run: (all) => zoektList(all, plan, request),
  };
}

/** For a server's threads. Their arguments are Zoekt's own requests, which routes.ts has checked. */
export const zoektOperations = {
  zoektSearch: operation({ summary: "Zoekt's search", parameters: {}, load: async () => prepareSearch }),
  zoektList: operation({ summary: "Zoekt's list of repositories", parameters: {}, load: async () => prepareList }),
};
