import { devNull } from "node:os";
import { DowseError } from "../../base/errors.ts";
import type { Environment } from "../../base/platform.ts";
import { fromRaw, type GitOptions, runGit } from "../git/run.ts";
import type { Credentials } from "../git/url.ts";
import { proxyFor, proxyVariableFor } from "../http.ts";
import { getJson, type HostApi, openPageCache } from "./api.ts";
import { DIALECTS } from "./dialects.ts";
import { DEFAULT_URLS, type HostKind, type HostSource, isName } from "./source.ts";

const HELPER_TIMEOUT_MS = 30_000;

function originOf(host: string | undefined): string | undefined {
  const url = host?.includes("://") ? host : `https://${host}`;
  return host && URL.canParse(url) ? new URL(url).origin : undefined;
}

/** The variables of gh, glab and tea: the origin that they are for, the user name that git gives with them, and their names. */
function bindingsOf(env: Environment): [origin: string | undefined, username: string, variables: string[]][] {
  const cloud = ["GH_TOKEN", "GITHUB_TOKEN"];
  const github = originOf(env.GH_HOST);
  const isCloud = github === DEFAULT_URLS.github || github?.endsWith(".ghe.com");
  const gitlab = env.GITLAB_HOST || env.GITLAB_URI || env.GL_HOST || DEFAULT_URLS.gitlab;
  return [
    [DEFAULT_URLS.github, "x-access-token", cloud],
    [github, "x-access-token", isCloud ? cloud : ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]],
    [originOf(gitlab), "oauth2", ["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN"]],
    [originOf(env.GITEA_INSTANCE_URL), "oauth2", ["GITEA_TOKEN"]],
  ];
}

/** The token that the environment holds for this URL's scheme, host and port. */
export function credentialsFor(url: string, env: Environment): Credentials | undefined {
  if (!/^https?:\/\//.test(url)) return undefined;
  for (const [origin, username, variables] of bindingsOf(env)) {
    const variable = variables.find((name) => env[name]?.trim());
    if (!variable || !origin || origin !== originOf(url)) continue;
    const password = (env[variable] as string).trim();
    if (/^[!-~]+$/.test(password)) return { username, password };
    throw new DowseError("bad-argument", `${variable} holds a space or a character that no token has; set it again`);
  }
  return undefined;
}

/** What git's credential helpers hold for a host. Nothing is prompted for, stored or erased. */
async function askHelpers(url: string, env: Environment, signal?: AbortSignal): Promise<Credentials | undefined> {
  const deadline = AbortSignal.timeout(HELPER_TIMEOUT_MS);
  const none = new DowseError("not-found", "no helper has credentials");
  const run = { env, input: `url=${url}\n\n`, explain: () => none };
  try {
    const limited = { ...run, signal: AbortSignal.any(signal ? [signal, deadline] : [deadline]) };
    const output = fromRaw(await runGit(devNull, ["credential", "fill"], limited));
    const [username, password] = [/^username=(.*)$/m, /^password=(.*)$/m].map((field) => field.exec(output)?.[1] ?? "");
    return { username, password };
  } catch (error) {
    if (error === none) return undefined;
    if (!deadline.aborted) throw error;
    throw new DowseError("remote", `git's credential helper did not answer for ${url}; unlock it, or set a token`);
  }
}

/** How to give this host a token. */
function tokenAdvice({ kind, url }: HostSource): string {
  if (url === DEFAULT_URLS.github) return "set GH_TOKEN";
  if (kind === "github")
    return `set GH_HOST=${url} and ${url.endsWith(".ghe.com") ? "GH_TOKEN" : "GH_ENTERPRISE_TOKEN"}`;
  return kind === "gitlab"
    ? `set GITLAB_HOST=${url} and GITLAB_TOKEN`
    : `set GITEA_INSTANCE_URL=${url} and GITEA_TOKEN`;
}

interface HostedRepository {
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

export interface ListOptions extends GitOptions {
  /** In place of the environment's and the credential helpers'. */
  readonly credentials?: Credentials;
  /** Where pages are kept for the next listing, which then is conditional. */
  readonly cacheDir?: string;
  readonly onNotice?: (notice: string) => void;
}

/** The host knows no such owner, or hides it from these credentials. */
export class UnknownOwner extends DowseError {}

/** What a listing of this source is made with. Undefined if it is anonymous. */
export async function credentialsOf({ url }: HostSource, options: ListOptions): Promise<Credentials | undefined> {
  const { credentials, env = process.env, signal } = options;
  return credentials ?? credentialsFor(url, env) ?? askHelpers(url, env, signal);
}

function apiOf(source: HostSource, credentials: Credentials | undefined, options: ListOptions): HostApi {
  const { env = process.env, signal, onNotice } = options;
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
  const { cacheDir, onNotice } = options;
  const credentials = await credentialsOf(source, options);
  const api = apiOf(source, credentials, options);
  const { url, env, fields, headers } = api;
  const where = `${source.url}/${source.owner}`;
  const [target, variable] = [new URL(url), proxyVariableFor(new URL(url), env)];
  if (variable && !proxyFor(target, env))
    onNotice?.(`${variable} names no HTTP proxy, so ${target.host} is listed directly`);
  const variant = `${fields} ${headers.authorization}`;
  const cache = cacheDir ? await openPageCache(cacheDir, where, variant) : undefined;
  const items = await DIALECTS[source.kind].list({ ...api, cache }, source.owner);
  await cache?.save();
  if (!items) {
    const why = `there is no such owner; check the name, and if it is private, ${api.advice}`;
    throw new UnknownOwner("remote", `cannot list ${where}: ${why}`);
  }
  if (!credentials) onNotice?.(`only the public repositories of ${where} are listed; for the others, ${api.advice}`);
  const found = items.filter(hasCode).map((item) => checked(api, source.kind, item));
  const byId = new Map(found.map((one) => [one.id, one]));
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
  return { ...fields, id: String(id), name, cloneUrl, webUrl, archived: archived === true };
}
