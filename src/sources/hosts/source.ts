import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { DowseError, reasonOf } from "../../base/errors.ts";
import { pathToBytes } from "../../text/paths.ts";
import { realPath } from "../entries.ts";
import { type Credentials, type GitUrl, parseGitUrl, redact } from "../git/url.ts";
import { refuseVcsPath } from "../vcs.ts";

/** The public site of each kind of host. */
export const DEFAULT_URLS = {
  github: "https://github.com",
  gitlab: "https://gitlab.com",
  gitea: "https://gitea.com",
  forgejo: "https://codeberg.org",
} as const;

export type HostKind = keyof typeof DEFAULT_URLS;

export const HOST_KINDS = Object.keys(DEFAULT_URLS) as HostKind[];

/** An organization, a group with its subgroups, or a user. */
export interface HostSource {
  readonly kind: HostKind;
  /** Where the host's pages start, with no slash at the end. */
  readonly url: string;
  readonly owner: string;
}

export type RepositorySource =
  /** A folder stands for each checkout in it. The path is absolute. */
  | { readonly kind: "directory" | "folder"; readonly path: string }
  | { readonly kind: "git"; readonly url: string }
  | HostSource;

const publicKindOf = (hostname: string): HostKind | undefined =>
  HOST_KINDS.find((kind) => DEFAULT_URLS[kind] === `https://${hostname.toLowerCase().replace(/^www\./, "")}`);

/** Checks an owner and a host's URL, and drops the URL's credentials. */
export function hostSource(kind: HostKind, owner: string, address: string = DEFAULT_URLS[kind]): HostSource {
  const { url, protocol, host } = parseGitUrl(address);
  if (!protocol.startsWith("http"))
    throw new DowseError("bad-argument", "a host's URL must start with https:// or http://");
  const parts = owner.split("/");
  if (!parts.every((part) => /^\w[\w.-]*$/.test(part)) || (parts.length > 1 && kind !== "gitlab")) {
    const remedy = `name an owner alone, such as ${kind === "gitlab" ? "acme/tools" : "acme"}, or give one repository's git URL`;
    throw new DowseError(
      "bad-argument",
      `${JSON.stringify(redact(owner))} is no organization or user on ${kind}; ${remedy}`,
    );
  }
  return { kind, owner, url: publicKindOf(host) === kind ? DEFAULT_URLS[kind] : url.replace(/\/+$/, "") };
}

const LONGEST_NAME = 1000;
const FOREIGN = /[^\p{L}\p{M}\p{N}_.+~-]+/gu;
const isPart = (part: string): boolean => !/^\.{0,2}$/.test(part) && part.search(FOREIGN) < 0;

export function isName(name: string, leastParts = 2): boolean {
  const parts = name.split("/");
  return parts.length >= leastParts && parts.every(isPart) && !name.startsWith("-") && name.length <= LONGEST_NAME;
}

/** Refuses all but `org/name`, where `org` may have several parts, or with `"org"` all but such an `org`. */
export function checkName(name: string, of: "repository" | "org" = "repository"): void {
  if (isName(name, of === "org" ? 1 : 2)) return;
  const form = of === "org" ? "ORG, such as acme" : "ORG/NAME, such as acme/api";
  const rule = "from letters, digits and _ . + ~ -, with no dash first and no part . or ..";
  throw new DowseError("bad-argument", `${JSON.stringify(redact(name))} is no valid name; write ${form}, ${rule}`);
}

/** A valid `org/name` from the parts of any path, with `org` in front if there is only one. */
function nameFrom(parts: readonly string[], org: string): string {
  const clean = (part: string) => part.replace(FOREIGN, "-").replace(/^-+/, "");
  const kept = parts.map(clean).filter(isPart);
  return (kept.length > 1 ? kept : [clean(org) || "local", kept[0] ?? "root"]).join("/");
}

const ROUTES: Record<HostKind, string> = {
  github: "blob",
  gitlab: "-/blob",
  gitea: "src/commit",
  forgejo: "src/commit",
};
/** Files that hosts show rendered, without line numbers, unless asked for the source. */
const RENDERED = /\.(md|markdown|mdx|rst|adoc|asciidoc|org|textile|rdoc|csv|tsv|ipynb|svg)$/i;

const encodePath = (path: string): string =>
  pathToBytes(path)
    .toString("latin1")
    .replace(/[^\w./~-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);

/** The permanent link to a file, or a line of it, on its host. */
export function linkTo(webUrl: string, kind: HostKind, commit: string, path: string, line?: number): string {
  const file = `${webUrl}/${ROUTES[kind]}/${commit}/${encodePath(path)}`;
  if (line === undefined) return file;
  const asSource = kind === "github" || kind === "gitlab" ? "?plain=1" : "?display=source";
  return `${file}${RENDERED.test(path) ? asSource : ""}#L${line}`;
}

/** The page of the repository at a git URL. Known only on the public sites. */
export function guessWeb(gitUrl: string): { webUrl: string; kind: HostKind } | undefined {
  const { host, path } = parseGitUrl(gitUrl);
  const kind = publicKindOf(host.replace(/^(alt)?ssh\./, ""));
  return kind && { kind, webUrl: `${DEFAULT_URLS[kind]}/${encodePath(path.replace(/^\/+|(\.git)?\/*$/g, ""))}` };
}

interface ParsedSource {
  /** Holds no secret. */
  readonly source: RepositorySource;
  /** What the URL held, to be used for this call only. */
  readonly credentials?: Credentials;
}

const partsOf = (path: string): string[] => path.split(/[/\\]/).filter(Boolean);
const isCheckout = (path: string): boolean => existsSync(join(path, ".git"));
const isBare = (path: string): boolean => ["HEAD", "objects", "refs"].every((name) => existsSync(join(path, name)));

/** What a user means by this text. With `host`, it is an owner on that kind of host, by name or by the URL of its page. */
export function parseSource(text: string, cwd: string, host?: HostKind): ParsedSource {
  const prefix = HOST_KINDS.find((kind) => text.startsWith(`${kind}:`));
  if (prefix && host && prefix !== host) {
    throw new DowseError("bad-argument", `the source is on ${prefix}, not ${host}; name only one kind of host`);
  }
  const kind = prefix ?? host;
  if (kind) return parseOwner(kind, prefix ? text.slice(prefix.length + 1) : text);
  const url = parseGitUrl(text);
  const isAddress = text.includes("://") || (url.protocol === "ssh" && !existsSync(resolve(cwd, text)));
  if (!isAddress) return { source: parsePath(resolve(cwd, text)) };
  const site = url.protocol.startsWith("http") ? publicKindOf(url.host) : undefined;
  const parts = partsOf(url.path);
  // On GitLab `a/b` may be a subgroup or a project, and is taken for a project.
  if (site && (parts.length < 2 || /^(orgs|groups)$/.test(parts[0]))) return parseOwner(site, text);
  return { source: { kind: "git", url: url.url }, credentials: url.credentials };
}

/** The `org/name` of a directory or a git URL that is given none. */
export function defaultName(pathOrUrl: string): string {
  const { protocol, host, path } = parseGitUrl(pathOrUrl);
  const parts = partsOf(path.replace(/\.git\/*$/, ""));
  return protocol === "file" ? nameFrom(parts.slice(-2), "local") : nameFrom(parts, host);
}

/** The paths of the git checkouts directly in a folder. */
export function checkoutsIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .sort()
      .map((name) => join(folder, name))
      .filter(isCheckout);
  } catch (error) {
    throw new DowseError("not-found", `cannot list ${folder}: ${reasonOf(error)}; check the path`, { cause: error });
  }
}

function parseOwner(kind: HostKind, text: string): ParsedSource {
  if (!text.includes("://")) return { source: hostSource(kind, text.replace(/\/+$/, "")) };
  const url = parseGitUrl(text);
  if (!url.protocol.startsWith("http"))
    throw new DowseError("bad-argument", "an owner's URL must start with https:// or http://");
  const [base, owner] = splitOwner(kind, url);
  return { source: hostSource(kind, owner, base), credentials: url.credentials };
}

/** A host may be served below a path. On GitLab, whose owners have paths too, only `/groups/` or `/users/` shows where that ends. */
function splitOwner(kind: HostKind, { url, path }: GitUrl): [base: string, owner: string] {
  const parts = partsOf(path.replace(/\/-\/.*/, ""));
  const marker = parts.findIndex((part) => (kind === "gitlab" ? /^(groups|users)$/ : /^orgs$/).test(part));
  const baseEnd = marker >= 0 ? marker : kind === "gitea" || kind === "forgejo" ? parts.length - 1 : 0;
  const owner = parts.slice(marker >= 0 ? marker + 1 : baseEnd);
  const base = `${new URL(url).origin}/${parts.slice(0, baseEnd).map(encodeURIComponent).join("/")}`;
  return [base, (marker >= 0 && kind !== "gitlab" ? owner.slice(0, 1) : owner).join("/")];
}

function parsePath(path: string): RepositorySource {
  if (!existsSync(path) || !statSync(path).isDirectory()) {
    const remedy = "give a directory, a git URL with its scheme, or an owner such as github:acme";
    throw new DowseError("not-found", `${redact(path)} is not a directory; ${remedy}`);
  }
  if (isBare(path)) return { kind: "git", url: path };
  refuseVcsPath(realPath(path), path);
  return { kind: !isCheckout(path) && checkoutsIn(path).length > 0 ? "folder" : "directory", path };
}
