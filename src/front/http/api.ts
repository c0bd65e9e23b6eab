// The routes below `api/v1`, and their OpenAPI document: one for each operation of the table that has a schema.

import { OpenAPIHono, type RouteConfig, z } from "@hono/zod-openapi";
import type { Context } from "hono";
import manifest from "../../../package.json" with { type: "json" };
import { disclosed } from "../../auth/refusals.ts";
import { DowseError } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import type { Engines } from "../../engine/threads/engines.ts";
import type { WriterThread } from "../../engine/threads/writer-thread.ts";
import { MAX_REPEATS } from "../../model/limits.ts";
import { type Parameter, parametersOf } from "../../ops/operation.ts";
import { schemas } from "../../ops/schemas.ts";
import { type AnswerOf, type Ask, operations } from "../../ops/table.ts";
import type { MeReply } from "./api-types.ts";
import { type ServerEnv, send } from "./outbox.ts";

const { strictObject: object } = z;
const [text, bool, { bytes }] = [z.string(), z.boolean(), schemas];

const boundedText = (most: number) =>
  z.string({ error: "must be given once" }).max(most, `has over ${most} characters; shorten it`);

/** Reads a parameter's value from a query string. */
function schemaOf(parameter: Parameter): z.ZodType {
  switch (parameter.type) {
    case "text": {
      const bounded = boundedText(parameter.most);
      return parameter.isFilled ? bounded.regex(/\S/, "is empty; give something to search for") : bounded;
    }
    case "list": {
      const items = z.array(boundedText(parameter.most)).max(MAX_REPEATS, `is given over ${MAX_REPEATS} times`);
      return z.preprocess((given) => [given].flat(), items);
    }
    case "count": {
      const { least, most } = parameter;
      const error = `must be a whole number from ${least}${most ? ` to ${most}` : ""}`;
      const whole = z.coerce.number({ error }).int(error);
      return whole.min(least, error).max(most ?? 2 ** 31, error);
    }
    case "switch":
      return z.stringbool({ error: "must be true or false" }).openapi({ type: "boolean" });
    case "choice":
      return z.enum(parameter.choices, `must be one of ${parameter.choices.join(", ")}`);
  }
}

function descriptionOf(parameter: Parameter): string {
  if (parameter.type !== "count" || !parameter.served) return parameter.help;
  return `${parameter.help}. A server gives ${parameter.served} by default, and ${parameter.most} for 0`;
}

function routeOf(name: string, summary: string, parameters: [string, Parameter][], reply: z.ZodType): RouteConfig {
  const json = (schema: z.ZodType) => ({ "application/json": { schema } });
  const shape = parameters.map(([key, parameter]) => {
    const schema = parameter.isRequired ? schemaOf(parameter) : schemaOf(parameter).optional();
    return [parameter.singular ?? key, schema.describe(descriptionOf(parameter))];
  });
  return {
    method: "get",
    path: `/${name}`,
    operationId: name,
    summary,
    request: { query: z.object(Object.fromEntries(shape)) },
    responses: {
      200: { description: "The answer", content: reply === bytes ? { "text/plain": { schema: text } } : json(reply) },
      default: {
        description: "A refusal or a failure",
        content: json(object({ error: object({ code: text, message: text }) }).openapi("Error")),
      },
    },
  };
}

/** The declared arguments alone, with a server's defaults and within its limits. */
function servedArguments(parameters: [string, Parameter][], given: (key: string, singular: string) => unknown) {
  const args: Record<string, unknown> = {};
  for (const [key, parameter] of parameters) {
    const value = given(key, parameter.singular ?? key);
    if (parameter.type === "count" && parameter.served) args[key] = (value ?? parameter.served) || parameter.most;
    else if (value !== undefined) args[key] = value;
  }
  return args;
}

/** Asks as the sender of a request, with their rights and within their limits. `args` must be valid already. */
export async function bodyAsSender(
  engines: Engines,
  c: Context<ServerEnv>,
  name: string,
  args: object,
  signal: AbortSignal = c.req.raw.signal,
): Promise<Uint8Array<ArrayBuffer>> {
  const { id, grant, masksEmail } = c.var.principal;
  const { value } = await engines.ask({ name, args, reader: { grant, masksEmail }, asBody: true }, id, signal);
  return value as Uint8Array<ArrayBuffer>;
}

/** The same for a caller in this process, which takes values. It must keep its arguments within the API's limits. */
export function askOf(engines: Engines, c: Context<ServerEnv>, log: Log): Ask {
  const { id, grant, masksEmail } = c.var.principal;
  return async (name, given) => {
    const args = servedArguments(parametersOf(operations[name]), (key) => given[key as keyof typeof given]);
    const signal = AbortSignal.any([c.req.raw.signal, ...(given.signal ? [given.signal] : [])]);
    const { value, notices } = await engines
      .ask({ name, args, reader: { grant, masksEmail }, asBody: false }, id, signal)
      .catch((error: unknown) => Promise.reject(disclosed(error, log)));
    for (const notice of notices) given.onNotice?.(notice);
    return value as AnswerOf<typeof name>;
  };
}

/** `syncing` is there when named repositories are served. */
export function apiRoutes(engines: Engines, syncing: WriterThread | undefined): OpenAPIHono<ServerEnv> {
  const api = new OpenAPIHono<ServerEnv>({
    defaultHook(result) {
      const [issue] = result.success ? [] : result.error.issues;
      if (issue) throw new DowseError("bad-argument", `the parameter ${String(issue.path[0])} ${issue.message}`);
    },
  });
  for (const [name, operation] of Object.entries(operations)) {
    const [reply, parameters] = [operation.answer?.(schemas), parametersOf(operation)];
    if (!reply) continue;
    api.openapi(routeOf(name, operation.summary, parameters, reply), (c) => {
      const query: Record<string, unknown> = c.req.valid("query" as never);
      const args = servedArguments(parameters, (_, singular) => query[singular]);
      const known = name === "repos" && { withErrors: c.var.principal.isAdmin, syncing: syncing?.state };
      const type = reply === bytes ? "text/plain; charset=utf-8" : "application/json";
      return send(c, () => bodyAsSender(engines, c, name, { ...args, ...known }), type) as never;
    });
  }
  const me = object({ name: text, isAdmin: bool, masksEmail: bool, version: text });
  api.openapi(routeOf("me", "Who the caller is", [], me), (c) => {
    const { name, isAdmin, masksEmail } = c.var.principal;
    return c.json({ name, isAdmin, masksEmail, version: manifest.version } satisfies MeReply) as never;
  });
  api.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  const info = { title: "dowse", description: manifest.description, version: manifest.version };
  api.doc31("/openapi.json", { openapi: "3.1.0", info, servers: [{ url: "." }], security: [{ token: [] }] });
  return api;
}
