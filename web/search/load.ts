import type { Hit, PageReply } from "../../src/front/http/api-types.ts";
import { precolour } from "../code/colours.ts";
import { get } from "../core/api.ts";
import { filterOf, narrowed } from "../core/links.ts";
import { type Excerpt, excerptOf, identityOf, textsOf } from "./runs.ts";
import { withFirstSnippets } from "./snippets.ts";
import { filtersOf, fullQuery, PAGE_SIZE, type SearchState } from "./state.ts";

const FIRST_SNIPPETS = 5;

export interface Results {
  /** What was asked. It lags behind the URL while the next answer loads. */
  readonly state: SearchState;
  readonly reply: PageReply;
  readonly excerpts: readonly Excerpt[];
  readonly milliseconds: number;
}

function ask(state: SearchState, signal: AbortSignal): Promise<PageReply> {
  const { q, exact, sort } = state;
  const page = { limit: PAGE_SIZE, cursor: state.cursors.at(-1) };
  switch (state.mode) {
    case "code":
      return get("search", { ...page, q: fullQuery(state), exact, sort }, signal);
    case "paths":
      return get("files", { ...page, q: fullQuery(state), exact }, signal);
    case "definitions":
      return get("def", { ...page, q: q.trim(), exact }, signal);
    case "uses":
      return get("refs", { ...page, q: q.trim(), exact }, signal);
    case "structure":
      return get("match", { ...page, q, where: filtersOf(state).join(" ") }, signal);
  }
}

export async function excerptsOf(hits: readonly Hit[]): Promise<Excerpt[]> {
  const excerpts = hits.map((hit) => excerptOf(hit));
  await precolour(excerpts.flatMap(textsOf));
  return excerpts;
}

export async function loadResults(state: SearchState, signal: AbortSignal): Promise<Results> {
  const started = performance.now();
  const reply = await ask(state, signal);
  const milliseconds = performance.now() - started;
  const hits = reply.hits.map((hit) => withFirstSnippets(hit, FIRST_SNIPPETS));
  return { state, reply, milliseconds, excerpts: await excerptsOf(hits) };
}

/** The same hit with up to so many snippets. For a search of code, that takes a search of its file alone. */
export async function withSnippets({ state, reply }: Results, hit: Hit, snippets: number): Promise<Hit> {
  const q = narrowed(state.q, [filterOf("repo", hit.repo), filterOf("path", hit.path)]);
  const { hits } = state.mode === "code" ? await get("search", { q, exact: state.exact, snippets }) : reply;
  return withFirstSnippets(hits.find((other) => identityOf(other) === identityOf(hit)) ?? hit, snippets);
}
