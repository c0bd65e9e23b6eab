// The user's list of named repositories: reading it, and changing one entry at a time.

import { DowseError } from "../../base/errors.ts";
import type { Document, Documents, WriteOptions } from "../../model/documents.ts";
import type { RepositorySource } from "../../sources/hosts/source.ts";
import { keyOf, type ListEntry } from "./list-entries.ts";
import type { ParsedList } from "./list-yaml.ts";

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
