import { devNull } from "node:os";
import { DowseError } from "../../base/errors.ts";
import { type Environment, fromRaw, runGit } from "../git/run.ts";
import type { Credentials } from "../git/url.ts";
import { DEFAULT_URLS, type HostSource } from "./source.ts";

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
export async function askHelpers(
  url: string,
  env: Environment,
  signal?: AbortSignal,
): Promise<Credentials | undefined> {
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
export function tokenAdvice({ kind, url }: HostSource): string {
  if (url === DEFAULT_URLS.github) return "set GH_TOKEN";
  if (kind === "github")
    return `set GH_HOST=${url} and ${url.endsWith(".ghe.com") ? "GH_TOKEN" : "GH_ENTERPRISE_TOKEN"}`;
  return kind === "gitlab"
    ? `set GITLAB_HOST=${url} and GITLAB_TOKEN`
    : `set GITEA_INSTANCE_URL=${url} and GITEA_TOKEN`;
}
