import { DowseError } from "../../../base/errors.ts";
import type { BranchOptions } from "../../../corpus/branches.ts";
import type { Dowse } from "../../../engine/dowse.ts";
import type { DirectoryOptions } from "../../../engine/options.ts";
import type { Page } from "../../../model/page.ts";
import { refusePaths } from "../../../ops/match/paths.ts";
import type { SearchOptions } from "../../../ops/search/search.ts";
import type { Client, Parameters } from "./client.ts";

/** The most that a server gives at a time. */
const PAGE_HITS = 1000;

export type Finder = Pick<Dowse, "search" | "files" | "def" | "refs" | "match">;

type Options = SearchOptions & BranchOptions & DirectoryOptions;

/** One page of the size asked for, from as many of the server's as that takes. */
async function pageOf(client: Client, route: string, question: Parameters, options: Options): Promise<Page> {
  const { dir, limit = 0, exact, sort, explain, typosAsLastResort, snippets, branches: branch, onNotice } = options;
  if (dir !== undefined)
    throw new DowseError("bad-argument", "--server and --dir exclude each other; narrow it with repo: and path:");
  const ask = async (cursor: string | null | undefined, given: number): Promise<Page> => {
    const size = limit === 0 ? PAGE_HITS : Math.min(PAGE_HITS, limit - given);
    const parameters = { ...question, exact, sort, explain, typosAsLastResort, snippets, branch, cursor, limit: size };
    const { notices = [], ...page } = await client.json<Page & { notices?: string[] }>(route, parameters, "hits");
    if (given === 0) for (const notice of notices) onNotice?.(notice);
    return page;
  };
  let page = await ask(options.cursor, 0);
  while (page.next && page.hits.length !== limit) {
    const more = await ask(page.next, page.hits.length);
    page = { ...more, hits: page.hits.concat(more.hits) };
  }
  return page;
}

/** Answers as the library does, from a server. */
export const finderOn = (client: Client): Finder => ({
  search: (q, options = {}) => pageOf(client, "search", { q }, { ...options, limit: options.limit ?? 20 }),
  files: (q, options = {}) => pageOf(client, "files", { q }, options),
  def: (q, options = {}) => pageOf(client, "def", { q }, options),
  refs: (q, options = {}) => pageOf(client, "refs", { q }, options),
  match(query, { lang, where, paths, ...options } = {}) {
    refusePaths("--server", paths);
    const question = typeof query === "string" ? { q: query } : { rules: query.rules };
    return pageOf(client, "match", { ...question, lang, where }, options);
  },
});
