// The journals of a work tree: one file for each rewrite that has not been undone, named by a number that rises.
//
//   ID.begun stands for a write from its start until it has a journal, or has ended without one. It is empty.
//   draft    is being written. No file of the tree has changed.
//   7.open   is complete and durable. Changing or restoring its files has not ended, and temporary files may lie beside them.
//   7.done   is complete, and no write or undo of it is under way.
//   part     is a journal with fewer entries, about to take the place of an open one.
//
// A journal is lines of JSON: a header, a `JournalEntry` for each file, and the SHA-256 of all the lines before. Entries hold
// bytes as strings of one character each.
//
//   {"version":1,"root":"/src/app","date":"2025-01-31T09:00:00.000Z","description":"--word one two"}
//   {"paths":["a.txt"],"hashes":["2c8b...","27dd..."],"count":1,"edits":[[0,"one","two"]]}
//   "5f1d..."

import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { join } from "node:path";
import { DowseError } from "../../../base/errors.ts";
import type { Directory } from "../../../store/files/directory.ts";
import { streamLines } from "../../../text/decode.ts";
import { type ByteString, hashOf, type Splice, spliced } from "../edits/edit.ts";

/** One file's change, which can be made in either direction. */
export interface JournalEntry {
  /** Relative to the work tree's root. Several are hard links to one file. */
  readonly paths: readonly string[];
  /** The SHA-256 of all its bytes, before and after. */
  readonly hashes: readonly [string, string];
  /** How many replacements went into it. */
  readonly count: number;
  /** Each is an offset in the file as it was before, the bytes there, and those that take their place. */
  readonly edits: readonly (readonly [number, ByteString, ByteString])[];
}

export const Side = { before: 0, after: 1 } as const;
export type Side = (typeof Side)[keyof typeof Side];

export function entryOf(path: string, bytes: Buffer, splices: readonly Splice[], count: number): JournalEntry {
  return {
    paths: [path],
    hashes: [hashOf(bytes), hashOf(spliced(bytes, splices))],
    count,
    edits: splices.map(({ start, end, text }) => [start, bytes.toString("latin1", start, end), text]),
  };
}

/** The edits that lead to one side of an entry from the other. */
export function splicesTo(side: Side, { edits }: JournalEntry): Splice[] {
  let growth = 0;
  return edits.map(([offset, old, changed]) => {
    if (side === Side.after) return { start: offset, end: offset + old.length, text: changed };
    const start = offset + growth;
    growth += changed.length - old.length;
    return { start, end: start + changed.length, text: old };
  });
}

const VERSION = 1;
const DRAFT = "draft";
export const BEGUN = ".begun";
const PART = "part";
const WRITE_CHARACTERS = 1 << 20;

interface JournalHeader {
  readonly root: string;
  readonly date: string;
  readonly description: string;
}

const lineOf = (value: unknown): string => `${JSON.stringify(value)}\n`;

/** Writes a file of a header and entries, durably. Returns how many entries it has. */
async function writeJournalFile(
  directory: Directory,
  name: string,
  header: JournalHeader,
  entries: AsyncIterable<JournalEntry>,
): Promise<number> {
  const sink = directory.create(name);
  const hash = createHash("sha256");
  let [text, count] = [lineOf({ version: VERSION, ...header }), 0];
  try {
    for await (const entry of entries) {
      count++;
      text += lineOf(entry);
      if (text.length < WRITE_CHARACTERS) continue;
      hash.update(text);
      sink.write(Buffer.from(text));
      text = "";
    }
    sink.write(Buffer.from(text + lineOf(hash.update(text).digest("hex"))));
  } finally {
    sink.close();
  }
  if (count > 0) await directory.syncFile(name);
  return count;
}

/** The record of one rewrite. */
export class Journal {
  readonly number: number;
  readonly #directory: Directory;
  #state: string;

  constructor(directory: Directory, name: string) {
    this.#directory = directory;
    this.number = Number.parseInt(name, 10);
    this.#state = name.slice(name.indexOf(".") + 1);
  }

  get isOpen(): boolean {
    return this.#state === "open";
  }

  get #name(): string {
    return `${this.number}.${this.#state}`;
  }

  /** Its header, once all of it is known to be whole and of this version. */
  async verify(): Promise<JournalHeader> {
    const hash = createHash("sha256");
    let [first, last] = ["", ""];
    for await (const line of this.#lines()) {
      hash.update(last);
      first ||= line;
      last = `${line}\n`;
    }
    const version = Number(/^\{"version":(\d+),/.exec(first)?.[1] ?? VERSION);
    if (version === VERSION && last === lineOf(hash.digest("hex"))) return JSON.parse(first);
    const fault = version === VERSION ? "is damaged" : `has format ${version}, which takes another version of dowse`;
    const remedy = "`dowse rewrite --undo --forget` drops it";
    throw new DowseError("storage", `the journal ${join(this.#directory.path, this.#name)} ${fault}; ${remedy}`);
  }

  async *entries(): AsyncGenerator<JournalEntry> {
    for await (const line of this.#lines()) if (line.startsWith('{"paths"')) yield JSON.parse(line);
  }

  async mark(state: "open" | "done"): Promise<void> {
    await this.#directory.rename(this.#name, `${this.number}.${state}`);
    this.#state = state;
    await this.#directory.syncDirectory();
  }

  /** Marks it done, keeping only the entries of some paths, or removes it if none is left. */
  async closeWith(keeps: (path: string) => boolean): Promise<void> {
    async function* kept(entries: AsyncIterable<JournalEntry>): AsyncGenerator<JournalEntry> {
      for await (const entry of entries) if (entry.paths.some(keeps)) yield entry;
    }
    if ((await writeJournalFile(this.#directory, PART, await this.verify(), kept(this.entries()))) === 0) {
      await this.#directory.remove(PART);
      return this.remove();
    }
    await this.#directory.rename(PART, this.#name);
    await this.mark("done");
  }

  async remove(): Promise<void> {
    await this.#directory.remove(this.#name);
    await this.#directory.syncDirectory();
  }

  #lines(): AsyncIterable<string> {
    return streamLines(createReadStream(join(this.#directory.path, this.#name)));
  }
}

/** A work tree's journals, the latest last. The caller holds the directory's lock. */
export async function journalsIn(directory: Directory): Promise<Journal[]> {
  const names = (await directory.list()).filter((name) => /^\d+\.(open|done)$/.test(name));
  return names.map((name) => new Journal(directory, name)).sort((a, b) => a.number - b.number);
}

/** Records entries as the latest journal, which is open. Undefined if there are none. */
export async function recordJournal(
  directory: Directory,
  header: JournalHeader,
  entries: AsyncIterable<JournalEntry>,
): Promise<Journal | undefined> {
  const name = `${((await journalsIn(directory)).at(-1)?.number ?? 0) + 1}.open`;
  try {
    if ((await writeJournalFile(directory, DRAFT, header, entries)) === 0) return undefined;
    await directory.rename(DRAFT, name);
    for (const stale of await abortedWritesIn(directory)) await directory.remove(stale);
  } finally {
    await directory.remove(DRAFT);
  }
  await directory.syncDirectory();
  return new Journal(directory, name);
}

/** The marks and drafts of writes that were interrupted since the latest journal, before they had changed any file. */
export async function abortedWritesIn(directory: Directory): Promise<string[]> {
  return (await directory.list()).filter((name) => name === DRAFT || name.endsWith(BEGUN));
}
