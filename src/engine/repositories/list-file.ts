import { join } from "node:path";
import type { Waiting } from "../../index/files/directory.ts";
import { DowseError } from "../../model/errors.ts";
import type { Source } from "../../sources/hosts/source.ts";
import { explained, loadFile, replaceFile, type UserFile } from "../user-files/file.ts";
import { type Entry, keyOf } from "./entries.ts";
import type { ParsedList } from "./list-syntax.ts";

const NEW_LIST =
  "# The repositories that dowse searches. After an edit, run `dowse repo sync`.\nversion: 1\nrepositories: []\n";

export const listPathOf = (home: string): string => join(home, "repositories.yaml");

/** Undefined if there is no file, which is not the same as a list that its owner has made empty. */
export async function readList(home: string): Promise<readonly Entry[] | undefined> {
  const file = await explained("read", listPathOf(home), () => loadFile(listPathOf(home)));
  return file && (await parse(file)).entries;
}

/** Refuses an entry that the list could not hold: a bad one, or one whose source or name is already there. */
export async function addEntry(home: string, entry: Entry, waiting: Waiting = {}): Promise<void> {
  const { withEntry } = await import("./list-edits.ts");
  await edit(home, waiting, "cannot add to", (list) => withEntry(list, entry));
}

/** Removes the entry with this source, and tells whether there was one. */
export async function removeEntry(home: string, source: Source, waiting: Waiting = {}): Promise<boolean> {
  const { withoutEntry } = await import("./list-edits.ts");
  return edit(home, waiting, "cannot remove from", (list) => {
    const index = list.entries.findIndex((entry) => keyOf(entry) === keyOf(source));
    return index < 0 ? undefined : withoutEntry(list, index);
  });
}

/** Adds a glob to the `exclude` of the entry with this source. */
export async function excludeFromEntry(
  home: string,
  source: Source,
  glob: string,
  waiting: Waiting = {},
): Promise<void> {
  const { withExclusion } = await import("./list-edits.ts");
  await edit(home, waiting, "cannot change", (list) => {
    const index = list.entries.findIndex((entry) => keyOf(entry) === keyOf(source));
    return index < 0 ? undefined : withExclusion(list, index, glob);
  });
}

async function parse({ path, text }: UserFile, failure?: string): Promise<ParsedList> {
  const { parseList } = await import("./list-syntax.ts");
  const place = (line: number) => (failure ? `${failure} ${path}` : `${path}:${line}`);
  return parseList(text, path, (line, why) => new DowseError("bad-argument", `${place(line)}: ${why}`));
}

async function edit(
  home: string,
  waiting: Waiting,
  failure: string,
  change: (list: ParsedList) => string | undefined,
): Promise<boolean> {
  const { waitForLock } = await import("../../index/files/lock.ts");
  return explained("write", listPathOf(home), async () => {
    const release = await waitForLock(join(home, "repositories.lock"), waiting);
    try {
      const file = (await loadFile(listPathOf(home))) ?? { path: listPathOf(home), text: NEW_LIST, mode: 0o600 };
      const text = change(await parse(file));
      if (text === undefined) return false;
      await parse({ ...file, text }, failure);
      await replaceFile({ ...file, text });
      return true;
    } finally {
      release();
    }
  });
}
