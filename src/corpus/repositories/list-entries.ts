import { defaultName, type RepositorySource } from "../../sources/hosts/source.ts";

export interface EntryOptions {
  /** `org/name` for a directory or a git URL. For a folder or a host, the `org` that its repositories get. */
  readonly name?: string;
  /** Globs, for a git URL or a host. The default branch needs none. */
  readonly branches?: readonly string[];
  readonly tags?: readonly string[];
  /** Globs for the names of repositories, for a folder or a host. */
  readonly include?: readonly string[];
  readonly exclude?: readonly string[];
  /** False to skip them, for a host. */
  readonly forks?: boolean;
  readonly archived?: boolean;
}

export type ListEntry = RepositorySource & EntryOptions;

export const ENTRY_OPTIONS = ["name", "branches", "tags", "include", "exclude", "forks", "archived"] as const;

/** What an entry points at. No two entries of a list have the same. */
export function keyOf(entry: RepositorySource): string {
  if ("owner" in entry) return `${entry.url}/${entry.owner.toLowerCase()}`;
  return `${entry.kind}:${"path" in entry ? entry.path : entry.url.replace(/(\/?\.git)?\/*$/, "")}`;
}

/** Where it points, as it was typed but for any secret. */
export const sourceOf = (entry: ListEntry): string =>
  "owner" in entry ? `${entry.url}/${entry.owner}` : "path" in entry ? entry.path : entry.url;

/** The `org/name` of an entry that is one repository. */
export function nameOf(entry: ListEntry): string | undefined {
  if (entry.kind === "git") return entry.name ?? defaultName(entry.url);
  return entry.kind === "directory" ? (entry.name ?? defaultName(entry.path)) : undefined;
}

/** What an entry is called where it is reported as a whole. */
export const labelOf = (entry: ListEntry): string => nameOf(entry) ?? sourceOf(entry);

/** Only these need the network to be listed. */
export const isHosted = (entry: ListEntry): boolean => "owner" in entry;
