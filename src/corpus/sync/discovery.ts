// Which repositories an entry of the list stands for now.

import { scryptSync } from "node:crypto";
import { basename } from "node:path";
import { unlessFailing } from "../../base/errors.ts";
import { originUrlOf } from "../../sources/git/history.ts";
import type { RefChoice } from "../../sources/git/remote-refs.ts";
import type { GitOptions } from "../../sources/git/run.ts";
import type { Credentials } from "../../sources/git/url.ts";
import { compileGlob } from "../../sources/glob.ts";
import { credentialsOf, type ListOptions, listRepositories, UnknownOwner } from "../../sources/hosts/list.ts";
import { checkoutsIn, defaultName, guessWeb, type HostSource } from "../../sources/hosts/source.ts";
import { gitDirOf } from "../../sources/work-tree.ts";
import type { RepositoryDescription } from "../repositories/catalog.ts";
import { keyOf, type ListEntry, nameOf } from "../repositories/list-entries.ts";

export const NO_TOKEN = "none";

/** What a source has now. */
export interface SourceListing {
  /** With those that its entry's filter keeps out. */
  readonly members: readonly RepositoryDescription[];
  /** Of a host, which shows each token other repositories: the fingerprint of the one that asked, or `NO_TOKEN`. */
  readonly token?: string;
  /** The error, if the host does not show the owner. It has no members then. */
  readonly unknownOwner?: string;
}

/** The page of a checkout's `origin`. Only its host and path are kept, so no credentials are. */
export async function webOfCheckout(path: string, options: GitOptions): Promise<RepositoryDescription["web"]> {
  const gitDir = gitDirOf(path);
  const url = gitDir && (await originUrlOf(gitDir, options));
  // A URL that dowse would not fetch from is no reason to leave the files out.
  return url ? unlessFailing(() => guessWeb(url)) : undefined;
}

/** An entry's globs for branches and tags. */
export const refGlobsOf = ({ branches, tags }: ListEntry): RefChoice => ({
  ...(branches?.length && { branches }),
  ...(tags?.length && { tags }),
});

async function listFolder(entry: ListEntry & { readonly path: string }, options: GitOptions): Promise<SourceListing> {
  const members: RepositoryDescription[] = [];
  for (const location of checkoutsIn(entry.path)) {
    const [id, name, web] = [`directory:${location}`, defaultName(location), await webOfCheckout(location, options)];
    members.push({ id, name, entry: keyOf(entry), kind: "directory", location, web, ownName: basename(name) });
  }
  return { members };
}

/** Tells tokens apart. It is short and slow to compute, so that a password from a credential helper cannot be guessed from it. */
const fingerprintOf = ({ username, password }: Credentials, salt: string): string =>
  scryptSync(password || username, salt, 4).toString("hex");

export const hostedIdOf = ({ url }: HostSource, id: string | number): string => `${url}#${id}`;

async function listHost(entry: ListEntry & HostSource, options: ListOptions): Promise<SourceListing> {
  const credentials = await credentialsOf(entry, options);
  const token = credentials ? fingerprintOf(credentials, entry.url) : NO_TOKEN;
  const lead = `${entry.owner.toLowerCase()}/`;
  const listed = await listRepositories(entry, { ...options, credentials }).catch((error: unknown) => {
    if (error instanceof UnknownOwner) return error;
    throw error;
  });
  if (listed instanceof UnknownOwner) return { members: [], token, unknownOwner: listed.message };
  const members = listed.map(
    ({ id, name, cloneUrl, webUrl, fork, archived, private: isPrivate }): RepositoryDescription => ({
      id: hostedIdOf(entry, id),
      name,
      entry: keyOf(entry),
      kind: "git",
      location: cloneUrl,
      web: { webUrl, kind: entry.kind },
      isFork: fork,
      isArchived: archived,
      isPublic: !isPrivate,
      listedWith: token,
      ownName: name.toLowerCase().startsWith(lead) ? name.slice(lead.length) : basename(name),
    }),
  );
  return { members, token };
}

/** Whether an entry's `include`, `exclude`, `forks` and `archived` let a repository in. It asks no host. */
export function filterOf(entry: ListEntry): (member: RepositoryDescription) => boolean {
  const matcherOf = (globs: readonly string[] = []): ((member: RepositoryDescription) => boolean) => {
    const matchers = globs.map((glob) => compileGlob(glob, { ignoreCase: true }));
    const wholeMatchers = matchers.filter((_, i) => globs[i].includes("/"));
    return ({ ownName = "", location }) =>
      matchers.some((matches) => matches(ownName)) ||
      wholeMatchers.some((matches) => matches("owner" in entry ? `${entry.owner}/${ownName}` : defaultName(location)));
  };
  const [isIncluded, isExcluded] = [matcherOf(entry.include), matcherOf(entry.exclude)];
  return (member) =>
    !(entry.forks === false && member.isFork) &&
    !(entry.archived === false && member.isArchived) &&
    (!entry.include?.length || isIncluded(member)) &&
    !isExcluded(member);
}

/** A whole listing, or a `DowseError`. */
export async function discover(entry: ListEntry, options: ListOptions): Promise<SourceListing> {
  if ("owner" in entry || entry.kind === "folder") {
    const listing = await ("owner" in entry ? listHost(entry, options) : listFolder(entry, options));
    if (!entry.name) return listing;
    return { ...listing, members: listing.members.map((one) => ({ ...one, name: `${entry.name}/${one.ownName}` })) };
  }
  const [kind, location] = "path" in entry ? (["directory", entry.path] as const) : (["git", entry.url] as const);
  const web = kind === "git" ? guessWeb(location) : await webOfCheckout(location, options);
  return { members: [{ id: keyOf(entry), name: nameOf(entry) as string, entry: keyOf(entry), kind, location, web }] };
}
