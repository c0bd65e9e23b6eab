// A file's matches in Zoekt's two forms: as chunks of lines, and line by line.

import type { ReadLines } from "../../../corpus/line-sets.ts";
import type { Definition } from "../../../model/definitions.ts";
import { MAX_REPLY_BYTES } from "../../../model/limits.ts";
import type { MatchedFile, MatchRange } from "../../../ops/search/every-match.ts";
import { LF } from "../../../regex/char-set.ts";
import { lastAtMostInList } from "../../../text/binary-search.ts";
import { pathToBytes } from "../../../text/paths.ts";

/** Generous for the JSON around one match, chunk or line, and around one file. */
const BYTES_PER_PART = 256;
/** Room for the part that goes past the limit, and for all that is not counted. */
const RESERVE_BYTES = MAX_REPLY_BYTES / 4;

/** What one answer may still show. */
export class Allowance {
  matches: number;
  #bytes = MAX_REPLY_BYTES - RESERVE_BYTES;

  constructor(matches: number) {
    this.matches = matches;
  }

  get isFull(): boolean {
    return this.#bytes <= 0;
  }

  get isSpent(): boolean {
    return this.matches <= 0 || this.isFull;
  }

  /** As many of these as may be shown, and at least the first. */
  take<Match>(matches: readonly Match[]): Match[] {
    const taken = matches.slice(0, Math.max(1, Math.min(this.matches, Math.floor(this.#bytes / BYTES_PER_PART))));
    this.matches -= taken.length;
    this.#bytes -= BYTES_PER_PART * (taken.length + 1);
    return taken;
  }

  /** Go writes bytes in base64. */
  encode(bytes: Buffer, from = 0, to = bytes.length): string {
    const text = bytes.toString("base64", from, to);
    this.#bytes -= text.length;
    return text;
  }
}

/** A place, with the positions among the lines read of its first and last line. */
interface Match extends MatchRange {
  readonly first: number;
  readonly last: number;
}

/** What the two forms share. Of a file without a match in its text, Zoekt shows the path as if that were the text. */
export class Parts {
  readonly #isPath: boolean;
  readonly #text: ReadLines;
  readonly #matches: readonly Match[];
  readonly #definingLine: number | undefined;
  readonly #context: number;
  /** The last place whose column was asked for, so that a long line is counted through once. */
  #counted = { line: -1, at: 0, column: 1 };

  constructor({ path, inPath, text, inText, definingLine }: MatchedFile, context: number) {
    this.#isPath = inText.length === 0;
    const bytes = this.#isPath ? pathToBytes(path) : text.bytes;
    const places = !this.#isPath ? inText : inPath.length > 0 ? inPath : [{ start: 0, end: bytes.length }];
    this.#text = this.#isPath ? { bytes, numbers: [1], offsets: [0], starts: [0, bytes.length] } : text;
    const { starts, numbers } = this.#text;
    const lineAt = (at: number): number => Math.min(lastAtMostInList(starts, at), numbers.length - 1);
    this.#matches = places.map(({ start, end, symbol }) => {
      const first = lineAt(start);
      return { start, end, symbol, first, last: end <= starts[first + 1] ? first : lineAt(end - 1) };
    });
    this.#definingLine = definingLine;
    this.#context = context;
  }

  /** Matches whose context overlaps share a chunk. */
  chunks(allowance: Allowance) {
    const { bytes, numbers, starts } = this.#text;
    const groups = this.#grouped(this.#matches, 2 * this.#context);
    const ChunkMatches = this.#shown(groups, allowance, (matches, Score) => {
      const [from, to] = this.#around(matches[0].first, matches[matches.length - 1].last);
      const lines = matches.map(({ first }) => numbers[first]);
      return {
        Content: allowance.encode(bytes, starts[from], starts[to]),
        ContentStart: this.#position(from, starts[from]),
        FileName: this.#isPath,
        Ranges: matches.map(({ first, start, last, end }) => ({
          Start: this.#position(first, start),
          End: this.#position(last, end),
        })),
        SymbolInfo: matches.some(({ symbol }) => symbol) ? matches.map(({ symbol }) => symbolInfo(symbol)) : null,
        Score,
        DebugScore: "",
        BestLineMatch: this.#isPath ? 0 : (lines.find((line) => line === this.#definingLine) ?? lines[0]),
      };
    });
    return { count: this.#matches.length, parts: { ChunkMatches } };
  }

  /** Here Zoekt counts lines, where in chunks it counts matches. */
  lines(allowance: Allowance) {
    const { bytes, numbers, offsets, starts } = this.#text;
    const groups = this.#grouped(
      this.#matches.flatMap((match) => this.#byLine(match)),
      0,
    );
    const hasContext = this.#context > 0 && !this.#isPath;
    const LineMatches = this.#shown(groups, allowance, (matches, Score) => {
      const { first } = matches[0];
      const [from, to] = this.#around(first, first);
      const [start, end] = [starts[first], starts[first + 1]];
      return {
        Line: allowance.encode(bytes, start, end),
        LineStart: offsets[first],
        LineEnd: this.#isPath ? 0 : offsets[first] + end - start,
        LineNumber: this.#isPath ? 0 : numbers[first],
        Before: hasContext ? allowance.encode(bytes, starts[from], start) : null,
        After: hasContext ? allowance.encode(bytes, end, starts[to]) : null,
        FileName: this.#isPath,
        Score,
        DebugScore: "",
        LineFragments: matches.map((match) => ({
          LineOffset: match.start - start,
          Offset: offsets[first] + match.start - start,
          MatchLength: match.end - match.start,
          SymbolInfo: symbolInfo(match.symbol),
        })),
      };
    });
    return { count: groups.length, parts: { LineMatches } };
  }

  /** The parts of a match that lie in one line each, without line ends. Of a match of nothing but those, its start. */
  #byLine(match: Match): Match[] {
    const { bytes, starts } = this.#text;
    if (match.first === match.last && bytes[match.end - 1] !== LF) return [match];
    const parts: Match[] = [];
    for (let line = match.first; line <= match.last; line++) {
      const start = Math.max(match.start, starts[line]);
      const end = Math.min(match.end, starts[line + 1] - Number(bytes[starts[line + 1] - 1] === LF));
      if (start < end) parts.push({ start, end, first: line, last: line });
    }
    return parts.length > 0 ? parts : [{ ...match, end: match.start, last: match.first }];
  }

  /** Matches that are at most `gap` lines apart, together. The group that defines the query comes first. */
  #grouped(matches: readonly Match[], gap: number): Match[][] {
    const { numbers } = this.#text;
    const groups: Match[][] = [];
    let defining = 0;
    matches.forEach((match, i) => {
      if (i === 0 || numbers[match.first] > numbers[matches[i - 1].last] + gap) groups.push([]);
      groups[groups.length - 1].push(match);
      if (numbers[match.first] === this.#definingLine) defining = groups.length - 1;
    });
    return groups.splice(defining, 1).concat(groups);
  }

  /** As much as is allowed, with scores that keep the order. */
  #shown<Part>(groups: Match[][], allowance: Allowance, partOf: (matches: Match[], score: number) => Part): Part[] {
    const parts: Part[] = [];
    for (const group of groups) {
      parts.push(partOf(allowance.take(group), groups.length - parts.length));
      if (allowance.isSpent) break;
    }
    return parts;
  }

  /** The positions from which and up to which some lines stand with their context, all of which was read. */
  #around(first: number, last: number): [number, number] {
    return [Math.max(0, first - this.#context), Math.min(this.#text.numbers.length, last + this.#context + 1)];
  }

  #position(line: number, at: number) {
    const { bytes, numbers, offsets, starts } = this.#text;
    if (this.#counted.line !== line || this.#counted.at > at) this.#counted = { line, at: starts[line], column: 1 };
    const counted = this.#counted;
    // Every byte starts a character but those that continue one.
    for (; counted.at < at; counted.at++) if (bytes[counted.at] >> 6 !== 2) counted.column++;
    return { ByteOffset: offsets[line] + at - starts[line], LineNumber: numbers[line], Column: counted.column };
  }
}

const symbolInfo = (symbol: Definition | undefined) =>
  symbol ? { Sym: symbol.name, Kind: symbol.kind, Parent: symbol.container ?? "", ParentKind: "" } : null;
