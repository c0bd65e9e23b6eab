// ripgrep's glob dialect. It works on bytes: `?` takes one byte of a name, and only ASCII letters have a case.
import { DowseError } from "../../base/errors.ts";
import { pathToBytes } from "../../text/paths.ts";

export type GlobToken =
  | { kind: "byte"; byte: number }
  | { kind: "class"; bytes: readonly number[]; negated: boolean }
  | { kind: "either"; branches: readonly (readonly GlobToken[])[] }
  /** Any run of bytes within a name. */
  | { kind: "star" }
  /** Any number of directories, each with its slash. */
  | { kind: "directories" }
  /** Any run of bytes. */
  | { kind: "anything" };

export interface GlobOptions {
  readonly ignoreCase?: boolean;
  /** Takes a `[` that is never closed as itself, as ignore files do. */
  readonly allowUnclosedClass?: boolean;
}

export const SLASH = 0x2f;
const MAX_NESTING = 100;
const BYTES = Array.from({ length: 256 }, (_, byte): GlobToken => ({ kind: "byte", byte }));

/** Throws a `DowseError` whose message is only the reason. */
export function parseGlob(glob: string, options: GlobOptions): GlobToken[] {
  return new Parser(glob, options).parse();
}

const invalid = (reason: string): DowseError => new DowseError("bad-argument", reason);
const isLetter = (byte: number): boolean => (byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a;
const bytesOf = (char: string): number[] => (char < "\x80" ? [char.charCodeAt(0)] : [...pathToBytes(char)]);

class Parser {
  private readonly chars: string[];
  private readonly options: GlobOptions;
  private at = 0;
  private classesClose = true;

  constructor(glob: string, options: GlobOptions) {
    this.chars = [...glob];
    this.options = options;
  }

  parse(): GlobToken[] {
    const tokens = this.sequence(0);
    return tokens.length === 1 && tokens[0].kind === "directories" ? [{ kind: "anything" }] : tokens;
  }

  private sequence(depth: number): GlobToken[] {
    const tokens: GlobToken[] = [];
    while (this.at < this.chars.length && !this.endsBranch(depth)) {
      const char = this.chars[this.at++];
      if (char === "?") tokens.push({ kind: "class", bytes: [SLASH], negated: true });
      else if (char === "*") this.stars(tokens, depth);
      else if (char === "[" && this.classesClose) tokens.push(this.characterClass());
      else if (char === "{") tokens.push(this.alternatives(depth + 1));
      else if (char === "}") throw invalid("'}' closes no '{'; write '[}]' for the character");
      else tokens.push(...this.literal(char === "\\" ? this.escaped() : char));
    }
    return tokens;
  }

  private endsBranch(depth: number): boolean {
    return depth > 0 && (this.chars[this.at] === "," || this.chars[this.at] === "}");
  }

  private escaped(): string {
    if (this.at === this.chars.length) throw invalid("it ends in a lone '\\'; write '\\\\' for the character");
    return this.chars[this.at++];
  }

  private literal(char: string): GlobToken[] {
    return bytesOf(char).map((byte) =>
      this.options.ignoreCase && isLetter(byte) ? this.classOf([byte], false) : BYTES[byte],
    );
  }

  private classOf(bytes: number[], negated: boolean): GlobToken {
    const otherCase = this.options.ignoreCase ? bytes.filter(isLetter).map((byte) => byte ^ 0x20) : [];
    return { kind: "class", bytes: [...new Set([...bytes, ...otherCase])], negated };
  }

  /** `**` crosses directories only as a whole component. Anywhere else it is `*`. */
  private stars(tokens: GlobToken[], depth: number): void {
    const previous = this.chars[this.at - 2];
    const isDouble = this.chars[this.at] === "*";
    if (isDouble) this.at++;
    const isFirst = tokens.length === 0;
    const hasSlash = this.chars[this.at] === "/";
    const isLast = this.at === this.chars.length || (!isFirst && this.endsBranch(depth));
    if (!isDouble || !(isFirst || previous === "/") || !(hasSlash || isLast)) {
      tokens.push({ kind: "star" });
      return;
    }
    if (hasSlash) this.at++;
    if (tokens.length === 1 && tokens[0].kind === "directories") return;
    tokens.push({ kind: hasSlash || isFirst ? "directories" : "anything" });
  }

  private alternatives(depth: number): GlobToken {
    if (depth > MAX_NESTING) throw invalid(`its braces nest more than ${MAX_NESTING} deep`);
    const branches: GlobToken[][] = [];
    do {
      const branch = this.sequence(depth);
      if (branch.length > 0) branches.push(branch);
      if (this.at === this.chars.length) throw invalid("'{' is never closed; write '[{]' for the character");
    } while (this.chars[this.at++] === ",");
    // An empty branch counts only when there is no other.
    return { kind: "either", branches: branches.length > 0 ? branches : [[]] };
  }

  private characterClass(): GlobToken {
    const negated = this.chars[this.at] === "!" || this.chars[this.at] === "^";
    const first = negated ? this.at + 1 : this.at;
    const end = this.chars.indexOf("]", first + 1);
    const members = membersOf(this.chars.slice(first, end < 0 ? undefined : end));
    if (end >= 0) {
      this.at = end + 1;
      return this.classOf(members, negated);
    }
    if (!this.options.allowUnclosedClass) throw invalid("'[' is never closed; write '[[]' for the character");
    this.classesClose = false;
    return this.literal("[")[0];
  }
}

function membersOf(chars: readonly string[]): number[] {
  const ranges: [string, string][] = [];
  for (let at = 0; at < chars.length; at++) {
    const range = ranges.at(-1);
    if (!range || chars[at] !== "-" || at === chars.length - 1) {
      ranges.push([chars[at], chars[at]]);
      continue;
    }
    range[1] = chars[++at];
    if (Buffer.compare(pathToBytes(range[0]), pathToBytes(range[1])) > 0) {
      throw invalid(`the range '${range[0]}-${range[1]}' runs backwards`);
    }
  }
  return ranges.flatMap(([low, high]) => {
    const [from, to] = [bytesOf(low), bytesOf(high)];
    const start = from[from.length - 1];
    const between = low === high ? [] : Array.from({ length: to[0] - start }, (_, i) => start + i);
    return [...from, ...between, ...to];
  });
}
