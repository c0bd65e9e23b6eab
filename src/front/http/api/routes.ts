import { OpenAPIHono, type RouteConfig, z } from "@hono/zod-openapi";
import type { Context } from "hono";
import manifest from "../../../../package.json" with { type: "json" };
import { DowseError } from "../../../base/errors.ts";
import type { MeReply, ReposReply } from "../api-types.ts";
import { askAsSender } from "../asking.ts";
import type { ServerEnv } from "../context.ts";
import { send } from "../outbox.ts";
import type { Engines } from "../threads/engines.ts";
import type { QuestionName } from "../threads/questions.ts";
import type { SyncThread } from "../threads/sync-thread.ts";
import { errorReply, replies } from "./replies.ts";
import { fileAddress, requests } from "./requests.ts";

const SUMMARIES: Readonly<Record<keyof typeof requests | "raw", string>> = {
  search: "Files that match a query, best first",
  files: "Files whose paths match a query",
  def: "Where a name is defined",
  refs: "Where a name is used",
  match: "Code that matches a structural pattern",
  rewrite: "The diff of a rewrite, which changes nothing",
  suggest: "Ways to finish the last term of a query",
  grep: "Lines that match a regex, in path order",
  file: "A file's first lines, outline, refs and last commit",
  lines: "A range of a file's lines",
  raw: "A file's text",
  tree: "A directory's entries",
  blame: "The commit that last changed each line",
  origins: "The branch, last commit and link of files, which the hits of a served directory lack",
  repos: "The repositories, their refs and their syncs",
  examples: "Queries that show the syntax",
  me: "Who the caller is",
};

type Handler = (c: Context<ServerEnv>, args: object) => Response | Promise<Response>;

function routeOf(name: keyof typeof SUMMARIES): RouteConfig {
  const json = (schema: z.ZodType) => ({ "application/json": { schema } });
  const content = name === "raw" ? { "text/plain": { schema: z.string() } } : json(replies[name]);
  return {
    method: "get",
    path: `/${name}`,
    operationId: name,
    summary: SUMMARIES[name],
    request: { query: name === "raw" ? fileAddress : requests[name] },
    responses: {
      200: { description: "The answer", content },
      default: { description: "A refusal or a failure", content: json(errorReply) },
    },
  };
}

/** The routes below `api/v1`. `keeper` is there when named repositories are served. */
export function apiRoutes(engines: Engines, keeper: SyncThread | undefined): OpenAPIHono<ServerEnv> {
  const api = new OpenAPIHono<ServerEnv>({
    defaultHook(result) {
      const [issue] = result.success ? [] : result.error.issues;
      if (issue) throw new DowseError("bad-argument", `the parameter ${String(issue.path[0])} ${issue.message}`);
    },
  });

  const ask = (c: Context<ServerEnv>, name: QuestionName, args: object) => askAsSender(engines, c, name, args);
  const special: Partial<Record<keyof typeof SUMMARIES, Handler>> = {
    raw: (c, args) => send(c, () => ask(c, "raw", args), "text/plain; charset=utf-8"),
    async repos(c) {
      const body = await ask(c, "repos", { withErrors: c.var.principal.isAdmin });
      const reply: ReposReply = JSON.parse(new TextDecoder().decode(body));
      return c.json(keeper?.complete(reply) ?? reply);
    },
    me(c) {
      const { name, isAdmin, masksEmail } = c.var.principal;
      return c.json({ name, isAdmin, masksEmail, version: manifest.version } satisfies MeReply);
    },
  };

  for (const name of Object.keys(SUMMARIES) as (keyof typeof SUMMARIES)[]) {
    const handler: Handler =
      special[name] ?? ((c, args) => send(c, () => ask(c, name as QuestionName, args), "application/json"));
    api.openapi(routeOf(name), (c) => handler(c, c.req.valid("query" as never)) as never);
  }

  api.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  const info = { title: "dowse", description: manifest.description, version: manifest.version };
  api.doc31("/openapi.json", { openapi: "3.1.0", info, servers: [{ url: "." }], security: [{ token: [] }] });
  return api;
}
