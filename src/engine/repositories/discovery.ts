// Which repositories an entry of the list stands for now.
import { basename } from "node:path";
import { DowseError } from "../../model/errors.ts";
import { originUrlOf } from "../../sources/git/history.ts";
import type { GitOptions } from "../../sources/git/run.ts";
import { compileGlob } from "../../sources/glob.ts";
import { guessWeb } from "../../sources/hosts/links.ts";
import { type ListOptions, listRepositories } from "../../sources/hosts/list.ts";
import { checkoutsIn, defaultName } from "../../sources/hosts/parse-source.ts";
import { gitDirOf } from "../../sources/rules/git-files.ts";
import { RuleFiles } from "../../sources/rules/ignore-file.ts";
import type { Described } from "./catalog.ts";
import { type Entry, keyOf, nameOf } from "./entries.ts";

type Member = Described & { readonly ownName: string };

/** The page of a checkout's `origin`. Only its host and path are kept, so no credentials are. */
export async function webOfCheckout(path: string, options: GitOptions): Promise<Described["web"]> {
  const gitDir = gitDirOf(new RuleFiles(), path);
  const url = gitDir && (await originUrlOf(gitDir, options));
  try {
    return url ? guessWeb(url) : undefined;
  } catch (error) {
    // A URL that dowse would not fetch from is no reason to leave the files out.
    if (error instanceof DowseError) return undefined;
    throw error;
  }
}

async function membersOf(entry: Entry, options: ListOptions): Promise<Member[]> {
  const key = keyOf(entry);
  if ("path" in entry) {
    const members: Member[] = [];
    for (const location of checkoutsIn(entry.path)) {
      const [id, name, web] = [`directory:${location}`, defaultName(location), await webOfCheckout(location, options)];
      members.push({ id, name, entry: key, kind: "directory", location, web, ownName: basename(name) });
    }
    return members;
  }
  if (!("owner" in entry)) return [];
  const lead = `${entry.owner.toLowerCase()}/`;
  return (await listRepositories(entry, options))
    .filter(({ fork, archived }) => (entry.forks !== false || !fork) && (entry.archived !== false || !archived))
    .map(({ id, name, cloneUrl, webUrl, fork, archived, private: isPrivate }) => ({
      id: `${entry.url}#${id}`,
      name,
      entry: key,
      kind: "git",
      location: cloneUrl,
      web: { webUrl, kind: entry.kind },
      isFork: fork,
      isArchived: archived,
      isPublic: !isPrivate,
      ownName: name.toLowerCase().startsWith(lead) ? name.slice(lead.length) : basename(name),
    }));
}

/** Whether any glob matches a repository's name, with or without its owner. */
function matcherOf(globs: readonly string[]): (member: Member) => boolean {
  const matchers = globs.map((glob) => compileGlob(glob, { ignoreCase: true }));
  const wholeMatchers = matchers.filter((_, i) => globs[i].includes("/"));
  return ({ name, ownName }) =>
    matchers.some((matches) => matches(ownName)) || wholeMatchers.some((matches) => matches(name));
}

/** All of them, or a `DowseError`. */
export async function discover(entry: Entry, options: ListOptions): Promise<Described[]> {
  const [name, key] = [nameOf(entry), keyOf(entry)];
  if (name && entry.kind === "git")
    return [{ id: key, name, entry: key, kind: "git", location: entry.url, web: guessWeb(entry.url) }];
  if (name && entry.kind === "directory") {
    const web = await webOfCheckout(entry.path, options);
    return [{ id: key, name, entry: key, kind: "directory", location: entry.path, web }];
  }
  const [isIncluded, isExcluded] = [entry.include, entry.exclude].map((globs) => matcherOf(globs ?? []));
  return (await membersOf(entry, options))
    .filter((member) => (!entry.include?.length || isIncluded(member)) && !isExcluded(member))
    .map((member) => (entry.name ? { ...member, name: `${entry.name}/${member.ownName}` } : member));
}
