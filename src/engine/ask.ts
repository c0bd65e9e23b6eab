// The one way in which an operation is run, whoever asks and wherever its corpus is kept.

import type { ScopeOptions } from "../corpus/branches.ts";
import type { CorpusOptions } from "../corpus/repositories/store.ts";
import type { CallOptions, HeldCorpus } from "../model/corpus.ts";
import type { LazyRepositoryFilter } from "../model/repository-filter.ts";
import { ANY_REPOSITORY, allOf } from "../model/repository-filter.ts";
import type { Operation, Resources } from "../ops/operation.ts";
import type { DraftOptions } from "../ops/symbols/draft.ts";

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
