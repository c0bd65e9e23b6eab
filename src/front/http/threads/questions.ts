import type { Pool } from "../../../base/pool/pool.ts";
import type { CallOptions, Corpus } from "../../../model/corpus.ts";
import type { Page } from "../../../model/page.ts";
import { blame } from "../../../ops/browse/blame.ts";
import { readDirectory, readFile, readLines, readText } from "../../../ops/browse/browsing.ts";
import { examplesOf } from "../../../ops/browse/examples.ts";
import { originsOf } from "../../../ops/browse/origins.ts";
import { repositoryStatus } from "../../../ops/browse/repository-status.ts";
import { grepPage } from "../../../ops/grep/page.ts";
import { findDefinitions, findFiles, findReferences, search, suggest } from "../../../ops/questions.ts";
import { previewOf } from "../../../ops/rewrite/preview.ts";
import type { Api, FileAddress, MatchQuery, NameQuery, PageReply } from "../api-types.ts";
import { MAX_GREP_LINES, MAX_PAGE_HITS, MAX_REPLY_BYTES } from "../limits.ts";
import { zoektList } from "../zoekt/repositories.ts";
import type { ListRequest, SearchRequest } from "../zoekt/requests.ts";
import { zoektSearch } from "../zoekt/search.ts";

type Answerable = Omit<Api, "me"> & {
  raw: { query: FileAddress; reply: Buffer };
  zoektSearch: { query: SearchRequest; reply: object };
  zoektList: { query: ListRequest; reply: object };
};

export type QuestionName = keyof Answerable;
export type ArgumentsOf<Name extends QuestionName> = Answerable[Name]["query"];

type Answerer<Name extends QuestionName> = (
  corpus: Corpus,
  args: ArgumentsOf<Name>,
  signal: AbortSignal,
  pool: Pool,
) => Answerable[Name]["reply"] | Promise<Answerable[Name]["reply"]>;

function paged<Query extends NameQuery>(
  find: (corpus: Corpus, text: string, options: Omit<Query, "q" | "branch"> & CallOptions, pool: Pool) => Promise<Page>,
) {
  return async (
    corpus: Corpus,
    { q, branch, ...given }: Query,
    signal: AbortSignal,
    pool: Pool,
  ): Promise<PageReply> => {
    const notices: string[] = [];
    const onNotice = (notice: string): unknown => notices.push(notice);
    const options = { ...given, limit: (given.limit ?? 20) || MAX_PAGE_HITS, branches: branch, signal, onNotice };
    const page = await find(corpus, q, { ...options, audience: "program" }, pool);
    return notices.length > 0 ? { ...page, notices } : page;
  };
}

/** All that can be asked of an engine thread. The corpus has nothing that the caller may not read. */
export const questions: { readonly [Name in QuestionName]: Answerer<Name> } = {
  search: paged(search),
  files: paged(findFiles),
  def: paged(findDefinitions),
  refs: paged(findReferences),
  match: paged<MatchQuery>(async (corpus, q, { rules, ...options }, pool) => {
    const { matchPage, questionOf } = await import("../../../ops/match/match-page.ts");
    return matchPage(corpus, questionOf(rules ? { rules } : q, options), pool, options);
  }),
  async rewrite(corpus, { q: pattern, ...question }, signal, pool) {
    const { checkedRewrite } = await import("../../../ops/rewrite/plan/planned.ts");
    const { carryOut } = await import("../../../ops/rewrite/rewrite.ts");
    return previewOf(pattern, question, async (change, options) =>
      carryOut(await checkedRewrite(change, { ...options, signal })(corpus, undefined, pool), undefined, options),
    );
  },
  suggest: async (corpus, { q, limit }, signal) => ({ suggestions: await suggest(corpus, q, { limit, signal }) }),
  grep: (corpus, { q, glob, type, branch, limit = 1000, ...options }, signal) =>
    grepPage(corpus, [q].flat(), {
      ...options,
      globs: glob,
      types: type,
      branches: branch,
      limit: limit || MAX_GREP_LINES,
      signal,
    }),
  file: readFile,
  lines: readLines,
  raw: (corpus, address, signal) => readText(corpus, address, MAX_REPLY_BYTES, signal),
  tree: readDirectory,
  blame,
  origins: originsOf,
  repos: repositoryStatus,
  examples: (corpus, _, signal) => examplesOf(corpus, signal),
  zoektSearch,
  zoektList,
};
