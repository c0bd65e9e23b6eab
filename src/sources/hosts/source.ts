import { DowseError } from "../../base/errors.ts";
import { pathToBytes } from "../../text/paths.ts";
import { parseGitUrl, redact } from "../git/url.ts";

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

export const publicKindOf = (hostname: string): HostKind | undefined =>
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
export function nameFrom(parts: readonly string[], org: string): string {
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
