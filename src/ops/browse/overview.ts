// What the page shows of a corpus as a whole: the state of its repositories, and example queries.

import { OutlineLookup } from "../../corpus/outlines.ts";
import { filesOf, omissionsOf } from "../../corpus/rows.ts";
import { rowsOfScope } from "../../corpus/scopes.ts";
import { ALL_REPOSITORIES } from "../../corpus/sync/sync-status.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import { languageOf } from "../../model/languages.ts";
import type { Omission } from "../../model/page.ts";
import type { RepositoryInfo, SyncFreshness, SyncState } from "../../model/repositories.ts";
import { NO_ROWS } from "../../model/repository-filter.ts";
import { comparePaths, filenameOf } from "../../text/paths.ts";
import type { Prepared } from "../operation.ts";
import { prepareSearch } from "../search/search.ts";
import { asLanguageValue, asTerm } from "../suggest/suggestion.ts";
import { demotionOf } from "../symbols/order.ts";

/** The cause may name any repository. */
const UNSTORED_FAILURE = "the server cannot sync it now; an administrator sees why";

export interface StatusOptions extends CallOptions {
  /** For administrators: the answer also tells of errors, which may concern any repository. */
  readonly withErrors?: boolean;
  /** What only the syncing process knows: its times, and failures that it could not store. */
  readonly syncing?: SyncState;
}

export interface RepositoriesStatus {
  /** By name. A directory has no `refs`, and no `syncedAt`, as it is always fresh. */
  readonly repositories: readonly Omit<RepositoryInfo, "source">[];
  /** What could not be indexed in them. */
  readonly omissions: readonly Omission[];
  readonly sync?: SyncState;
}

/** How the repositories of a corpus fare. */
async function repositoryStatus(corpus: Corpus, options: StatusOptions): Promise<RepositoriesStatus> {
  const { withErrors, syncing = { isRunning: false, errors: [] }, signal } = options;
  const status = await corpus.syncStatus({ signal });
  const failed = new Set(syncing.errors.map(({ name }) => name));
  const repositories = corpus.repositories.map((repository) => {
    const { name, url, isFork, isArchived, refs } = repository;
    const stored: SyncFreshness = status?.freshnessOf(repository) ?? { state: "ok" };
    const hasFailed = !stored.problem && (failed.has(name) || failed.has(ALL_REPOSITORIES));
    const freshness: SyncFreshness = hasFailed ? { ...stored, state: "failed", problem: UNSTORED_FAILURE } : stored;
    return { name, url, ...freshness, isFork, isArchived, refs, files: filesOf(repository, corpus.scope) };
  });
  repositories.sort((a, b) => comparePaths(a.name, b.name));
  const answer = { repositories, omissions: omissionsOf(corpus) };
  if (!status || !withErrors) return answer;
  const stored = new Set(status.errors.map(({ name, reason }) => `${name} ${reason}`));
  const unstored = syncing.errors.filter(({ name, reason }) => !stored.has(`${name} ${reason}`));
  const isRunning = syncing.isRunning || repositories.some(({ syncingSince }) => syncingSince);
  return { ...answer, sync: { ...syncing, isRunning, errors: [...unstored, ...status.errors] } };
}

export const prepareStatus = (options: StatusOptions): Prepared<RepositoriesStatus> => ({
  filter: () => NO_ROWS,
  run: (corpus) => repositoryStatus(corpus, options),
});

const FILES_TRIED = 40;
const MAX_FILE_BYTES = 64 << 10;
/** Two or three words, in either of the usual styles. */
const TELLING_NAME = /^[A-Za-z][a-z]{2,9}((_[a-z]|[A-Z])[a-z]{2,9}){1,2}$/;

export interface Example {
  readonly query: string;
  readonly description: string;
}

/** Rows spread evenly over the scope, those of ordinary source files first. */
function sampleOf(corpus: Corpus): number[] {
  const rows = rowsOfScope(corpus.scope);
  const count = Math.min(FILES_TRIED, rows.length);
  return Array.from({ length: count }, (_, i) => rows[Math.floor(((i + 0.5) * rows.length) / count)])
    .filter((row) => corpus.snapshot.rows.size(row) <= MAX_FILE_BYTES)
    .sort((a, b) => demotionOf(corpus, a) - demotionOf(corpus, b));
}

function nameExamples(name: string, language: string | null): Example[] {
  const words = name.split(/_|(?=[A-Z])/).filter(Boolean);
  const slip = name.slice(0, -2) + name.at(-1) + name.at(-2);
  const inLanguage = `${words[1].toLowerCase()} lang:${asLanguageValue(language ?? "")} -is:test`;
  return [
    { query: name, description: "A name, with its definition first" },
    { query: words.join(" ").toLowerCase(), description: "Its words, which find it in any style" },
    ...(slip === name ? [] : [{ query: slip, description: "A typo, which is corrected" }]),
    { query: `sym:${name}`, description: "Only where it is defined" },
    ...(language ? [{ query: inLanguage, description: "One language, without tests" }] : []),
    { query: `/\\b${words[0]}\\w+/`, description: "A regex, between slashes" },
  ];
}

/** Queries that show the syntax, each of which finds something in this corpus. */
async function examplesOf(corpus: Corpus, { signal }: CallOptions): Promise<{ examples: Example[] }> {
  const { paths } = corpus.snapshot.rows;
  const outlines = new OutlineLookup(corpus, signal);
  const sample = sampleOf(corpus);
  const drafts: Example[] = [];
  for (const row of sample) {
    const definition = (await outlines.definitionsOfFile(row)).find(({ name }) => TELLING_NAME.test(name));
    if (!definition) continue;
    drafts.push(...nameExamples(definition.name, languageOf(paths[row])));
    break;
  }
  for (const row of sample.slice(0, 1)) {
    const query = `filename:${asTerm(filenameOf(paths[row]))}`;
    drafts.push({ query, description: "Files by their name" });
  }
  const examples: Example[] = [];
  for (const draft of drafts)
    if ((await prepareSearch({ q: draft.query, limit: 1, signal }).run(corpus)).hits.length > 0) examples.push(draft);
  return { examples };
}

export const prepareExamples = (call: CallOptions) => ({ run: (corpus: Corpus) => examplesOf(corpus, call) });
