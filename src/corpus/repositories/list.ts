// The user's list of named repositories: reading it, and changing one entry at a time.

import { DowseError } from "../../base/errors.ts";
import type { Document, Documents, WriteOptions } from "../../model/documents.ts";
import { defaultName } from "../../sources/hosts/parse-source.ts";
import type { RepositorySource } from "../../sources/hosts/source.ts";
import type { ParsedList } from "./list-yaml.ts";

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

export const LIST = "repositories.yaml";
const NEW_LIST =
  "# The repositories that dowse searches. After an edit, run `dowse repo sync`.\nversion: 1\nrepositories: []\n";

/** The parser takes long to load, and most commands do without it. */
const loadYaml = () => import("./list-yaml.ts");

const entriesByDocument = new WeakMap<Document, Promise<readonly ListEntry[]>>();

/** The same array until the text changes. Undefined if there is no list, which differs from one that its owner has emptied. */
export async function readList(documents: Documents): Promise<readonly ListEntry[] | undefined> {
  const document = await documents.read(LIST);
  if (!document) return undefined;
  const entries = entriesByDocument.get(document) ?? parsedList(document).then((list) => list.entries);
  entriesByDocument.set(document, entries);
  return entries;
}

/** Refuses an entry that the list could not hold: a bad one, or one whose source or name is already there. */
export async function addEntry(documents: Documents, entry: ListEntry, options: WriteOptions = {}): Promise<void> {
  await edit(documents, options, "cannot add to", (list, yaml) => yaml.withEntry(list, entry));
}

/** Removes the entry with this source, and tells whether there was one. */
export async function removeEntry(
  documents: Documents,
  source: RepositorySource,
  options: WriteOptions = {},
): Promise<boolean> {
  return edit(documents, options, "cannot remove from", (list, yaml) => {
    const index = list.entries.findIndex((entry) => keyOf(entry) === keyOf(source));
    return index < 0 ? undefined : yaml.withoutEntry(list, index);
  });
}

/** Adds a glob to the `exclude` of the entry with this source. */
export async function excludeFromEntry(
  documents: Documents,
  source: RepositorySource,
  glob: string,
  options: WriteOptions = {},
): Promise<void> {
  await edit(documents, options, "cannot change", (list, yaml) => {
    const index = list.entries.findIndex((entry) => keyOf(entry) === keyOf(source));
    return index < 0 ? undefined : yaml.withExclusion(list, index, glob);
  });
}

export async function parsedList({ text, place, directory }: Document, failure?: string): Promise<ParsedList> {
  const { ListReader } = await loadYaml();
  const where = (line: number) => (failure ? `${failure} ${place}` : `${place}:${line}`);
  return new ListReader(
    text,
    directory,
    (line, why) => new DowseError("bad-argument", `${where(line)}: ${why}`),
  ).read();
}

function edit(
  documents: Documents,
  options: WriteOptions,
  failure: string,
  change: (list: ParsedList, yaml: Awaited<ReturnType<typeof loadYaml>>) => string | undefined,
): Promise<boolean> {
  const checked = async (document: Document = { text: NEW_LIST, place: documents.placeOf(LIST) }) => {
    const text = change(await parsedList(document), await loadYaml());
    if (text !== undefined) await parsedList({ ...document, text }, failure);
    return text;
  };
  return documents.update(LIST, checked, options);
}
