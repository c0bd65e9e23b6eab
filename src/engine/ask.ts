// The one way in which an operation is run, whoever asks and wherever its corpus comes from.

import { basename, dirname } from "node:path";
import { DowseError } from "../base/errors.ts";
import type { ScopeOptions } from "../corpus/branches.ts";
import type { CorpusOptions } from "../corpus/repositories/store.ts";
import { unionOf } from "../corpus/union.ts";
import type { ClusterSettings } from "../model/cluster.ts";
import type { CallOptions, HeldCorpus } from "../model/corpus.ts";
import { ANY_REPOSITORY, allOf, type LazyRepositoryFilter } from "../model/repository-filter.ts";
import type { Operation, Resources } from "../ops/operation.ts";
import type { DraftOptions } from "../ops/symbols/draft.ts";
import { comparePaths } from "../text/paths.ts";

/** What a corpus is opened for. */
export interface CorpusRequest extends CorpusOptions {
  /** Even a single directory is to be shown as a named repository. */
  readonly asNamed?: boolean;
}

/** Gives the corpus of each question, as it is at that moment. The caller must release it. */
export type CorpusSource = (request: CorpusRequest) => Promise<HeldCorpus>;

/** Checks the arguments, opens the corpus, lays any drafts over it, narrows it to the filters and branches asked for, and runs the operation. */
export async function ask<Args, Answer>(
  operation: Operation<Args, Answer>,
  args: Args & ScopeOptions & DraftOptions & CallOptions,
  open: CorpusSource,
  resources: Resources,
): Promise<Answer> {
  const { signal, onProgress, onNotice, onIgnoreFile, audience, branches, drafts } = args;
  const call = { signal, onProgress, onNotice, onIgnoreFile, audience };
  const { filter, where = args.where ?? "", run } = (await operation.load())(args);
  const scoping = where.trim() || branches?.length ? await import("../ops/scoping.ts") : undefined;
  scoping?.checkedFilters(where);
  const repositoryFilter: LazyRepositoryFilter | undefined = scoping
    ? async (languages) => allOf(scoping.repositoriesWhere(where), (await filter?.(languages)) ?? ANY_REPOSITORY)
    : filter;
  const saved = await open({ ...call, repositoryFilter, asNamed: operation.asNamed });
  try {
    const corpus = drafts?.size
      ? await (await import("../corpus/overlay.ts")).overlay(saved, drafts, resources.pool)
      : saved;
    return await run(scoping?.scoped(corpus, { ...call, where, branches }) ?? corpus, resources);
  } finally {
    saved.release();
  }
}

/** A directory that is searched as a repository of this name. */
export interface NamedDirectory {
  readonly name: string;
  readonly dir: string;
}

/** In the order of their names: their own, or with those of their parents if two are alike. */
export function namedDirectories(dirs: readonly string[]): NamedDirectory[] {
  const plain = dirs.map((dir) => basename(dir));
  const isClear = new Set(plain).size === dirs.length;
  const names = isClear ? plain : dirs.map((dir, i) => `${basename(dirname(dir)) || "local"}/${plain[i]}`);
  const taken = names.find((name, i) => names.indexOf(name) < i);
  if (!taken) return names.map((name, i) => ({ name, dir: dirs[i] })).sort((a, b) => comparePaths(a.name, b.name));
  const remedy = "add them with `dowse repo add DIR --name ORG/NAME`, and search the named repositories";
  throw new DowseError("bad-argument", `two of the directories would be named ${taken}; ${remedy}`);
}

/** The corpora, or else the first failure, and then none is held. */
async function allOpened(opening: readonly Promise<HeldCorpus>[]): Promise<HeldCorpus[]> {
  const outcomes = await Promise.allSettled(opening);
  const corpora = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : []));
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (!failure) return corpora;
  for (const corpus of corpora) corpus.release();
  throw failure.reason;
}

/** Directories as one corpus. They must be in the order of their names. A single one stays as it is, which costs less. */
export function directoriesSource<Directory extends { readonly name: string }>(
  directories: readonly Directory[],
  open: (directory: Directory, options: CallOptions) => Promise<HeldCorpus>,
): CorpusSource {
  const union = unionOf(directories.map(({ name }) => name));
  return async (request) => {
    const corpora = await allOpened(directories.map((directory) => open(directory, request)));
    return request.asNamed || corpora.length > 1 ? union(corpora) : corpora[0];
  };
}

/** A directory that was given to a server. */
export interface ServedDirectory {
  readonly name: string;
  /** The indexed tree that holds it, and its path there: "" or a directory and a slash. */
  readonly root: string;
  readonly prefix: string;
}

/** What is served: these directories, or the named repositories if there are none. Plain data, for any thread. */
export interface ServeConfig {
  readonly home: string;
  readonly cluster?: ClusterSettings;
  readonly directories: readonly ServedDirectory[];
}
