// Keeps e-mail addresses from those who have not signed in, in two steps. Searching is given text in which each address is
// a dummy of the same size, so that no pattern matches the real one and no window of a long line shows half of it. Then
// whatever looks like an address in the answer, dummy or not, becomes the mask.

import { altered } from "../corpus/access.ts";
import { eachLine, linesFrom } from "../corpus/line-sets.ts";
import type { Corpus, Outlines } from "../model/corpus.ts";
import type { Snippet } from "../model/page.ts";
import type { Lines, Passages, ReadOptions, Snapshot, Word } from "../model/store.ts";
import { matchingPassages } from "../regex/lines.ts";
import { compileMatcher } from "../regex/matcher.ts";
import { pathFromBytes, pathToBytes } from "../text/paths.ts";
import { AT_SIGN, addressesIn, dummyAddress, type Range } from "./addresses.ts";

export const EMAIL_MASK = "******@****.***";

/** Replaces each e-mail address. The highlights are in order, and one that touches an address covers its whole mask. */
export function maskEmails(
  text: string,
  highlights: readonly Range[] = [],
): { text: string; highlights: readonly Range[] } {
  const addresses = addressesIn(text);
  if (addresses.length === 0) return { text, highlights };
  const before = addresses.map(([start], i) => text.slice(addresses[i - 1]?.[1] ?? 0, start));
  const rest = text.slice(addresses[addresses.length - 1][1]);
  return { text: [...before, rest].join(EMAIL_MASK), highlights: moved(highlights, addresses) };
}

function moved(highlights: readonly Range[], addresses: readonly Range[]): Range[] {
  const [moveStart, moveEnd] = [mover(addresses, 0), mover(addresses, EMAIL_MASK.length)];
  const result: [number, number][] = [];
  for (const [from, to] of highlights) {
    const [start, end, last] = [moveStart(from), moveEnd(to), result.at(-1)];
    if (last && start < last[1]) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

/** Maps rising offsets of the text to the masked text. One inside an address goes to the offset `inside` of its mask. */
function mover(addresses: readonly Range[], inside: number): (offset: number) => number {
  let [next, shift] = [0, 0];
  return (offset) => {
    for (; next < addresses.length && addresses[next][1] <= offset; next++) {
      shift += EMAIL_MASK.length - (addresses[next][1] - addresses[next][0]);
    }
    const start = addresses[next]?.[0] ?? offset;
    return shift + (offset > start ? start + inside : offset);
  };
}

/** A word is offered only if it stands outside an address in one of its first lines, of which so many are read. */
const LINES_TRIED = 4;
/** What these fields hold is needed as it is to ask for a file. */
const ADDRESSING = new Set(
  "repo path branches ref refs entries facets url next FileName Repository Branches RepoURLs ReposMap".split(" "),
);

/** Tells whether it held an address. */
function concealLine(line: Buffer): boolean {
  const text = pathFromBytes(line);
  let [unit, byte] = [0, 0];
  for (const [start, end] of addressesIn(text)) {
    const from = byte + pathToBytes(text.slice(unit, start)).length;
    [unit, byte] = [end, from + Buffer.byteLength(text.slice(start, end))];
    line.write(dummyAddress(byte - from), from);
  }
  return byte > 0;
}

function concealLines(bytes: Buffer): boolean {
  const [text, atSign] = [bytes.toString("latin1"), new RegExp(AT_SIGN, "gi")];
  let isChanged = false;
  for (let found = atSign.exec(text); found; found = atSign.exec(text)) {
    atSign.lastIndex = text.indexOf("\n", found.index);
    if (concealLine(bytes.subarray(text.lastIndexOf("\n", found.index) + 1, atSign.lastIndex))) isChanged = true;
  }
  return isChanged;
}

async function* readConcealed(snapshot: Snapshot, lines: Lines, options?: ReadOptions): AsyncGenerator<Passages> {
  for await (const passages of snapshot.read(lines, options)) {
    const isChanged = concealLines(passages.bytes);
    const kept =
      isChanged && options?.matching ? matchingPassages(passages, compileMatcher(options.matching)) : passages;
    if (kept.rows.length > 0) yield kept;
  }
}

function firstLinesOf({ lines: { rows, bounds, ranges } }: Word): [row: number, line: number][] {
  return Array.from(rows.subarray(0, LINES_TRIED), (row, i) => [row, ranges[bounds[i]]]);
}

/** Without the words that are known only from addresses, which suggestions and corrections would spell out. */
async function publicWords(snapshot: Snapshot, words: readonly Word[]): Promise<Word[]> {
  const wanted = new Map<number, number[]>();
  for (const [row, line] of words.flatMap(firstLinesOf))
    if (!wanted.get(row)?.includes(line)) wanted.set(row, [...(wanted.get(row) ?? []), line]);
  const texts = new Map<string, Buffer>();
  for await (const passages of readConcealed(snapshot, linesFrom(wanted)))
    eachLine(passages, (row, line, bytes) => texts.set(`${row},${line}`, bytes));
  return words.filter((word) => firstLinesOf(word).some((place) => texts.get(place.join())?.includes(word.spelling)));
}

function concealed(snapshot: Snapshot): Snapshot {
  return altered(snapshot, {
    read: (lines, options) => readConcealed(snapshot, lines, options),
    completions: async (...args) => publicWords(snapshot, await snapshot.completions(...args)),
    async words(key, edits, scope) {
      const words = await snapshot.words(key, edits, scope);
      return edits === 0 ? words : publicWords(snapshot, words);
    },
  });
}

/** Outlines are text too, and a defined name may be an address. */
export function concealing(corpus: Corpus): Corpus {
  async function outlines(rows?: Uint32Array): Promise<Outlines> {
    const { snapshot, pending } = await corpus.outlines(rows);
    return { snapshot: concealed(snapshot), pending };
  }
  return { ...corpus, snapshot: concealed(corpus.snapshot), outlines };
}

/** A copy of an answer in which every address is the mask. */
export function maskReply(value: unknown, key = ""): unknown {
  if (ADDRESSING.has(key) || value === null) return value;
  // An author's address need not look like one.
  if (typeof value === "string") return key === "email" ? EMAIL_MASK : maskEmails(value).text;
  if (typeof value !== "object") return value;
  if (value instanceof Buffer) return pathToBytes(maskEmails(pathFromBytes(value)).text);
  if (Array.isArray(value)) return value.map((item) => maskReply(item));
  const masked = Object.fromEntries(Object.entries(value).map(([name, item]) => [name, maskReply(item, name)]));
  const { text, highlights } = value as Partial<Snippet>;
  return text !== undefined && highlights ? { ...masked, ...maskEmails(text, highlights) } : masked;
}
