import { DowseError } from "../../base/errors.ts";
import type { Document, Documents, WriteOptions } from "../../model/documents.ts";
import type { Source } from "../../sources/hosts/source.ts";
import { type Entry, keyOf } from "./entries.ts";
import type { ParsedList } from "./list-syntax.ts";

export const LIST = "repositories.yaml";
const NEW_LIST =
  "# The repositories that dowse searches. After an edit, run `dowse repo sync`.\nversion: 1\nrepositories: []\n";

const entriesByDocument = new WeakMap<Document, Promise<readonly Entry[]>>();

/** The same array until the text changes. Undefined if there is no list, which differs from one that its owner has emptied. */
export async function readList(documents: Documents): Promise<readonly Entry[] | undefined> {
  const document = await documents.read(LIST);
  if (!document) return undefined;
  const entries = entriesByDocument.get(document) ?? parsedList(document).then((list) => list.entries);
  entriesByDocument.set(document, entries);
  return entries;
}

/** Refuses an entry that the list could not hold: a bad one, or one whose source or name is already there. */
export async function addEntry(documents: Documents, entry: Entry, options: WriteOptions = {}): Promise<void> {
  const { withEntry } = await import("./list-edits.ts");
  await edit(documents, options, "cannot add to", (list) => withEntry(list, entry));
}

/** Removes the entry with this source, and tells whether there was one. */
export async function removeEntry(documents: Documents, source: Source, options: WriteOptions = {}): Promise<boolean> {
  const { withoutEntry } = await import("./list-edits.ts");
  return edit(documents, options, "cannot remove from", (list) => {
    const index = list.entries.findIndex((entry) => keyOf(entry) === keyOf(source));
    return index < 0 ? undefined : withoutEntry(list, index);
  });
}

/** Adds a glob to the `exclude` of the entry with this source. */
export async function excludeFromEntry(
  documents: Documents,
  source: Source,
  glob: string,
  options: WriteOptions = {},
): Promise<void> {
  const { withExclusion } = await import("./list-edits.ts");
  await edit(documents, options, "cannot change", (list) => {
    const index = list.entries.findIndex((entry) => keyOf(entry) === keyOf(source));
    return index < 0 ? undefined : withExclusion(list, index, glob);
  });
}

export async function parsedList({ text, place, directory }: Document, failure?: string): Promise<ParsedList> {
  const { parseList } = await import("./list-syntax.ts");
  const where = (line: number) => (failure ? `${failure} ${place}` : `${place}:${line}`);
  return parseList(text, directory, (line, why) => new DowseError("bad-argument", `${where(line)}: ${why}`));
}

function edit(
  documents: Documents,
  options: WriteOptions,
  failure: string,
  change: (list: ParsedList) => string | undefined,
): Promise<boolean> {
  const checked = async (document: Document = { text: NEW_LIST, place: documents.placeOf(LIST) }) => {
    const text = change(await parsedList(document));
    if (text !== undefined) await parsedList({ ...document, text }, failure);
    return text;
  };
  return documents.update(LIST, checked, options);
}
