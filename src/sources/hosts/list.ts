import { DowseError } from "../../base/errors.ts";
import type { Environment } from "../git/run.ts";
import type { Credentials } from "../git/url.ts";
import { proxyFor, proxyVariableFor } from "../http/proxy.ts";
import { getJson, type HostApi } from "./api.ts";
import { askHelpers, credentialsFor, tokenAdvice } from "./credentials.ts";
import { DIALECTS } from "./dialects.ts";
import { PageCache } from "./page-cache.ts";
import { type HostKind, type HostSource, isName } from "./source.ts";

export interface HostedRepository {
  /** Unique on its host, and the same after a rename or a transfer. */
  readonly id: string;
  /** `org/name`. On GitLab, `org` may have several parts. */
  readonly name: string;
  /** HTTP or HTTPS, but not always on the source's origin. */
  readonly cloneUrl: string;
  readonly webUrl: string;
  readonly fork: boolean;
  readonly archived: boolean;
  /** Unless the host says that anybody may read it. */
  readonly private: boolean;
}

export interface ListOptions {
  readonly env: Environment;
  /** In place of the environment's and the credential helpers'. */
  readonly credentials?: Credentials;
  /** Where pages are kept for the next listing, which then is conditional. */
  readonly cacheDir?: string;
  readonly signal?: AbortSignal;
  readonly onNotice?: (notice: string) => void;
}

/** The host knows no such owner, or hides it from these credentials. */
export class UnknownOwner extends DowseError {}

/** What a listing of this source is made with. Undefined if it is anonymous. */
export async function credentialsOf({ url }: HostSource, options: ListOptions): Promise<Credentials | undefined> {
  return options.credentials ?? credentialsFor(url, options.env) ?? askHelpers(url, options.env, options.signal);
}

function apiOf(
  source: HostSource,
  credentials: Credentials | undefined,
  { env, signal, onNotice }: ListOptions,
): HostApi {
  const dialect = DIALECTS[source.kind];
  const authorization = credentials && dialect.authorization(credentials);
  return {
    url: dialect.apiUrl(source.url),
    fields: ["id", "archived", "has_code", "repository_access_level", ...dialect.fields],
    env,
    headers: { ...dialect.headers, "user-agent": "dowse", ...(authorization && { authorization }) },
    secrets: [authorization ?? "", credentials?.password || credentials?.username || ""].filter(Boolean),
    advice: tokenAdvice(source),
    failure: (why, cause) => new DowseError("remote", `cannot list ${source.url}/${source.owner}: ${why}`, { cause }),
    signal,
    onNotice,
  };
}

/** The repository that has this name below the owner now, in one request. Undefined if the host shows none. */
export async function lookUpRepository(
  source: HostSource,
  name: string,
  options: ListOptions,
): Promise<Pick<HostedRepository, "id" | "private"> | undefined> {
  const credentials = await credentialsOf(source, options);
  const api = apiOf(source, credentials, options);
  const item = await getJson(api, new URL(api.url + DIALECTS[source.kind].pathOf(`${source.owner}/${name}`)));
  if (item === undefined) return undefined;
  const found = checked(api, source.kind, item);
  // To a caller without a token, GitLab may leave out that a project is public.
  return { id: found.id, private: found.private && !!credentials };
}

/** Every repository of an owner that the credentials may see, sorted by name. It fails rather than give only some. */
export async function listRepositories(source: HostSource, options: ListOptions): Promise<HostedRepository[]> {
  const { env, cacheDir, onNotice } = options;
  const credentials = await credentialsOf(source, options);
  const api = apiOf(source, credentials, options);
  const { url, fields, headers } = api;
  const where = `${source.url}/${source.owner}`;
  const [target, variable] = [new URL(url), proxyVariableFor(new URL(url), env)];
  if (variable && !proxyFor(target, env))
    onNotice?.(`${variable} names no HTTP proxy, so ${target.host} is listed directly`);
  const variant = `${fields} ${headers.authorization}`;
  const cache = cacheDir ? await new PageCache(cacheDir, where, variant).load() : undefined;
  const items = await DIALECTS[source.kind].list({ ...api, cache }, source.owner);
  await cache?.save();
  if (!items) {
    const why = `there is no such owner; check the name, and if it is private, ${api.advice}`;
    throw new UnknownOwner("remote", `cannot list ${where}: ${why}`);
  }
  if (!credentials) onNotice?.(`only the public repositories of ${where} are listed; for the others, ${api.advice}`);
  const byId = new Map(
    items
      .filter(hasCode)
      .map((item) => checked(api, source.kind, item))
      .map((found) => [found.id, found]),
  );
  return [...byId.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** A project may be only an issue tracker, on GitLab and Gitea. Its clone would fail at every sync. */
function hasCode(item: unknown): boolean {
  const { repository_access_level, has_code } = Object(item) as Record<string, unknown>;
  return repository_access_level !== "disabled" && has_code !== false;
}

/** A host must not name a file or a program of this machine. */
function httpUrl(value: unknown): string | undefined {
  if (typeof value !== "string" || !/^https?:\/\//.test(value) || !URL.canParse(value)) return undefined;
  const { origin, pathname } = new URL(value);
  return origin + pathname;
}

function checked(api: HostApi, kind: HostKind, item: unknown): HostedRepository {
  const { id, archived } = Object(item) as Record<string, unknown>;
  const fields = DIALECTS[kind].read(Object(item));
  const [name, cloneUrl, webUrl] = [fields.name, httpUrl(fields.cloneUrl), httpUrl(fields.webUrl)];
  if (typeof id !== "number" || typeof name !== "string" || !isName(name) || !cloneUrl || !webUrl) {
    throw api.failure(`a repository has no valid id, name or HTTP URL; check that the host runs ${kind}`);
  }
  return {
    id: String(id),
    name,
    cloneUrl,
    webUrl,
    fork: fields.fork,
    archived: archived === true,
    private: fields.private,
  };
}
