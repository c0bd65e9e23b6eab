import { Hono, type MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import { LRUCache } from "lru-cache";
import type { Access } from "../../auth/access.ts";
import type { Principal } from "../../auth/principal.ts";
import { disclosed, refuse } from "../../auth/refusals.ts";
import { DowseError } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import type { Engines } from "../../engine/threads/engines.ts";
import type { WriterThread } from "../../engine/threads/writer-thread.ts";
import { DEFAULT_REQUESTS_PER_MINUTE } from "../../model/limits.ts";
import type { Ask } from "../../ops/table.ts";
import { apiRoutes, askOf } from "./api.ts";
import type { Metrics } from "./metrics.ts";
import type { ServerEnv } from "./outbox.ts";
import type { Settings } from "./settings.ts";
import { webApplication } from "./web.ts";
import { webhookRoutes } from "./webhooks.ts";
import { zoektRoutes } from "./zoekt/routes.ts";

const MINUTE_MS = 60_000;
/** Past this many callers, the one heard from longest ago is forgotten. */
const MAX_CALLERS = 100_000;
const SLOW_MS = 1000;
/** For every answer that sets no other. Whatever a file holds, a browser neither sniffs it nor runs it. */
const HEADERS = Object.entries({
  "Cache-Control": "no-store",
  "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
});

/** Speaks MCP. It reaches the code only through `ask`, so access rules, masking and limits hold for it. */
export type AgentService = (request: Request, ask: Ask) => Promise<Response>;

interface AppParts extends Pick<Settings, "logsRequests" | "webhookSecret" | "requestsPerMinute"> {
  readonly access: Access;
  readonly engines: Engines;
  readonly agents: AgentService;
  /** Set when named repositories are served. */
  readonly syncThread: WriterThread | undefined;
  readonly metrics: Metrics;
  readonly log: Log;
}

/** Only the route's pattern is noted: a path or a query string may hold a token, or what somebody searched for. */
function observing({ log, metrics, logsRequests }: AppParts): MiddlewareHandler<ServerEnv> {
  return async (c, next) => {
    const start = performance.now();
    for (const [name, value] of HEADERS) c.env.outgoing.setHeader(name, value);
    await next();
    const ms = Math.round(10 * (performance.now() - start)) / 10;
    // 499 is what proxies call a request whose client did not wait.
    const status = c.env.outgoing.destroyed ? 499 : c.res.status;
    const route = routePath(c);
    metrics.noteRequest(route, status, ms);
    const user = (c.var.principal as Principal | undefined)?.name;
    if (logsRequests || ms > SLOW_MS || (status >= 500 && !route.endsWith("/healthz")))
      log("request", { method: c.req.method, route, status, ms, user });
  };
}

/**
 * Lets each caller spend a minute's requests at once, and earn them back evenly. The usual limiters count in fixed windows,
 * which lets twice the limit through where two meet.
 */
function limiting({ requestsPerMinute }: AppParts): MiddlewareHandler<ServerEnv> {
  const perMinute = requestsPerMinute ?? DEFAULT_REQUESTS_PER_MINUTE;
  /** By caller: when all that was spent is earned back. */
  const clearAt = new LRUCache<string, number>({ max: MAX_CALLERS });
  return (c, next) => {
    const { id, isAdmin } = c.var.principal;
    if (requestsPerMinute === undefined ? isAdmin : requestsPerMinute === 0) return next();
    const now = performance.now();
    const owed = Math.max(0, (clearAt.get(id) ?? now) - now) + MINUTE_MS / perMinute;
    if (owed > MINUTE_MS) {
      const retrySeconds = Math.ceil((owed - MINUTE_MS) / 1000);
      const message = `over ${perMinute} requests a minute; try again in ${retrySeconds} s`;
      throw new DowseError("too-many-requests", message, { retrySeconds });
    }
    clearAt.set(id, now + owed);
    return next();
  };
}

/** All routes. Those ahead of the guard tell nothing of the code, and whatever follows it has a principal. */
export function appOf(parts: AppParts): Hono<ServerEnv> {
  const { access, engines, syncThread, metrics, log } = parts;
  const base = access.basePath;
  const unknown = `there is no such route; ${base}/api/v1/openapi.json lists those of the API`;
  const app = new Hono<ServerEnv>()
    .notFound((c) => refuse(c, new DowseError("not-found", unknown)))
    .onError((error, c) => refuse(c, disclosed(error, c.env.outgoing.destroyed ? () => {} : log)))
    .use(observing(parts));

  for (const path of new Set(["/healthz", `${base}/healthz`]))
    app.get(path, (c) => (engines.isReady ? c.json({ status: "ok" }) : c.json({ status: "starting" }, 503)));
  app.route(
    `${base}/api/v1/webhook`,
    webhookRoutes(syncThread && parts.webhookSecret, (event) => syncThread?.notify(event), log),
  );
  app.route(base, access.routes);

  app.use(access.guard);
  const limit = limiting(parts);
  app.use(`${base}/api/*`, limit);
  app.all(`${base}/mcp`, limit, (c) => parts.agents(c.req.raw, askOf(engines, c, log)));
  app.route(`${base}/api/v1`, apiRoutes(engines, syncThread));
  app.route(`${base}/api`, zoektRoutes(engines, log));
  app.all(`${base}/api/*`, (c) => c.notFound());
  app.get(`${base}/metrics`, async (c) => {
    if (!c.var.principal.isAdmin) throw new DowseError("forbidden", "metrics are for administrators; send one's token");
    return metrics.respond(c, engines.load, await syncThread?.figures());
  });
  if (base) app.get(base, (c) => c.redirect(`${base}/`));
  return app.get(`${base}/*`, webApplication(base));
}
