import { DowseError } from "../../base/errors.ts";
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

export type Source =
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
