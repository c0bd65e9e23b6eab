import { DowseError } from "../../../base/errors.ts";
import type { Definition } from "../../../model/definitions.ts";
import type { FileLines } from "../../../ops/browse/read.ts";
import type { Codebase, GrepPage, NotedPage } from "../codebase.ts";

/** The routes of the HTTP API that the tools need, each with the list that its answer has. */
export const ROUTES = {
  search: "hits",
  files: "hits",
  def: "hits",
  refs: "hits",
  match: "hits",
  grep: "files",
  rewrite: "diffs",
  file: "outline",
  lines: "lines",
  repos: "repositories",
} as const;

/** Asks a route of the HTTP API, over the network or inside the server. */
export type AskApi = <Reply>(
  route: keyof typeof ROUTES,
  parameters: Readonly<Record<string, string | number | boolean | undefined | readonly string[]>>,
  signal: AbortSignal,
) => Promise<Reply>;

/** What a server lets one caller read. Paths start with a repository's name. */
export function servedCodebase(ask: AskApi): Codebase {
  async function addressOf(path: string, signal: AbortSignal): Promise<{ repo: string; path: string }> {
    const { repositories } = await ask<{ repositories: { name: string }[] }>("repos", {}, signal);
    const owner = repositories.findLast(({ name }) => path.startsWith(`${name}/`));
    if (owner) return { repo: owner.name, path: path.slice(owner.name.length + 1) };
    if (repositories.length === 1) return { repo: repositories[0].name, path };
    throw new DowseError("not-found", `${path} does not start with the name of a repository`);
  }
  return {
    pathOf: ({ repo, path }) => (path ? `${repo}/${path}` : `${repo}`),
    page: (kind, q, question, signal) => ask<NotedPage>(kind, { q, ...question }, signal),
    grep: (q, { globs, ...question }, signal) =>
      ask<GrepPage>("grep", { q, ...question, glob: globs, hidden: true }, signal),
    preview: (q, question, signal) => ask("rewrite", { q, ...question }, signal),
    outline: async (path, signal) =>
      (await ask<{ outline: Definition[] }>("file", await addressOf(path, signal), signal)).outline,
    read: async (path, from, to, signal) =>
      ask<FileLines>("lines", { ...(await addressOf(path, signal)), from, to }, signal),
  };
}
