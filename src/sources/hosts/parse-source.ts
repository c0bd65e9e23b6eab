import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { DowseError, reasonOf } from "../../base/errors.ts";
import { realPath } from "../entries.ts";
import { type Credentials, type GitUrl, parseGitUrl, redact } from "../git/url.ts";
import { refuseVcsPath } from "../vcs.ts";
import { HOST_KINDS, type HostKind, hostSource, nameFrom, publicKindOf, type RepositorySource } from "./source.ts";

export interface ParsedSource {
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
