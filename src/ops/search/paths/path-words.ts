import { lastAtMost } from "../../../text/binary-search.ts";
import { EditDistance } from "../../../text/edit-distance.ts";
import { codePoints, foldChar, isJoiner, isWordChar, keyOf } from "../../../text/words.ts";
import type { NameList } from "./name-list.ts";

const HYPHEN = 0x2d;

export interface PathWord {
  readonly spelling: string;
  readonly edits: number;
  /** The rows that hold it in their file name. */
  readonly files: number[];
  /** The rows that lie below a directory that holds it. */
  readonly directories: number[];
}

/** A character's bit in a set of letters. Letters that share a bit only let more words through to the real test. */
const bitOf = (char: number): number => 1 << (char >= 0x30 && char <= 0x39 ? 27 + (char % 5) : foldChar(char) & 31);

/** Whether a set has at most this many members. */
function isAtMost(set: number, count: number): boolean {
  let rest = set;
  for (let i = 0; i < count; i++) rest &= rest - 1;
  return rest === 0;
}

/**
 * The words of a list of paths, for finding other styles and typos. A directory's words are listed once, not once per file.
 * Words are grouped by the length of their key, with the set of its letters: an edit changes the one by at most 1, and
 * adds and removes at most one of the other. So few words are ever cut out of the text and measured.
 */
export class PathWords {
  readonly #paths: NameList;
  /** Triples of a set of letters, a start and an end in the paths' text. */
  #byKeyLength: Int32Array[] = [];
  /** How much of each of those is in use. */
  readonly #sizes: number[] = [];

  constructor(paths: NameList) {
    this.#paths = paths;
    const { count, starts, firstRow } = paths;
    let directory = "";
    for (let i = 0; i < count; i++) {
      const path = paths.nameOf(firstRow + i);
      while (!path.startsWith(directory))
        directory = directory.slice(0, directory.lastIndexOf("/", directory.length - 2) + 1);
      this.#addWords(starts[i] + directory.length, starts[i + 1]);
      if (path.includes("/", directory.length)) directory = path.slice(0, path.lastIndexOf("/") + 1);
    }
    this.#byKeyLength = this.#byKeyLength.map((words, keyLength) => words.slice(0, this.#sizes[keyLength]));
  }

  /** The words whose key is at most `limit` edits from `key`. */
  near(key: string, limit: number): PathWord[] {
    const chars = codePoints(key);
    const letters = chars.reduce((set, char) => set | bitOf(char), 0);
    const distance = new EditDistance(key, limit);
    const seen = new Map<string, PathWord | undefined>();
    for (let length = chars.length - limit; length <= chars.length + limit; length++) {
      const words = this.#byKeyLength[length];
      for (let i = 0, size = this.#sizes[length] ?? 0; i < size; i += 3) {
        if (!isAtMost(words[i] & ~letters, limit) || !isAtMost(letters & ~words[i], limit)) continue;
        const spelling = this.#paths.text.slice(words[i + 1], words[i + 2]);
        if (!seen.has(spelling)) {
          const edits = distance.to(keyOf(spelling));
          seen.set(spelling, edits === undefined ? undefined : { spelling, edits, files: [], directories: [] });
        }
        const word = seen.get(spelling);
        if (word) this.#addRows(word, words[i + 1]);
      }
    }
    return [...seen.values()].filter((word) => word !== undefined);
  }

  #addRows(word: PathWord, at: number): void {
    const paths = this.#paths;
    const i = lastAtMost(paths.starts, at);
    const path = paths.nameOf(paths.firstRow + i);
    const slash = path.indexOf("/", at - paths.starts[i]);
    if (slash < 0) {
      word.files.push(paths.firstRow + i);
      return;
    }
    const directory = path.slice(0, slash + 1);
    for (let below = i; below < paths.count && paths.text.startsWith(directory, paths.starts[below]); below++)
      word.directories.push(paths.firstRow + below);
  }

  /** Adds each word in a range that ends with a line end, and each run of words joined by single hyphens. */
  #addWords(from: number, to: number): void {
    const { text } = this.#paths;
    let start = from;
    let length = 0;
    let letters = 0;
    let runStart = from;
    let runLength = 0;
    let runLetters = 0;
    for (let at = from; at < to; at++) {
      const unit = text.charCodeAt(at);
      // Most characters are small letters, and this loop runs before it is compiled.
      if (unit >= 0x61 && unit <= 0x7a) {
        length++;
        letters |= 1 << (unit & 31);
        continue;
      }
      const char = text.codePointAt(at) as number;
      if (isWordChar(char)) {
        if (char > 0xffff) at++;
        if (isJoiner(char)) continue;
        length++;
        letters |= bitOf(char);
        continue;
      }
      this.#add(length, letters, start, at);
      runLength += length;
      runLetters |= letters;
      const goesOn = char === HYPHEN && at > start && isWordChar(text.codePointAt(at + 1) as number);
      if (!goesOn) {
        if (runStart < start) this.#add(runLength, runLetters, runStart, at);
        runStart = at + (char > 0xffff ? 2 : 1);
        runLength = runLetters = 0;
      }
      if (char > 0xffff) at++;
      start = at + 1;
      length = letters = 0;
    }
  }

  #add(keyLength: number, letters: number, start: number, end: number): void {
    if (keyLength === 0) return;
    const size = this.#sizes[keyLength] ?? 0;
    let words = this.#byKeyLength[keyLength];
    if (size === 0 || size === words.length) {
      const larger = new Int32Array(2 * size + 3 * 64);
      if (size > 0) larger.set(words);
      words = this.#byKeyLength[keyLength] = larger;
    }
    words[size] = letters;
    words[size + 1] = start;
    words[size + 2] = end;
    this.#sizes[keyLength] = size + 3;
  }
}
