// ripgrep's glob dialect. It works on bytes: `?` takes one byte of a name, and only ASCII letters have a case.
import { DowseError, reasonOf } from "../base/errors.ts";
import { encodingProblemOf } from "../text/decode.ts";
import { pathFromBytes, pathToBytes } from "../text/paths.ts";
import { compileRules, type GlobRule, type GlobState, type GlobToken, SLASH } from "./rules/glob-set.ts";

// ripgrep's glob dialect. It works on bytes: `?` takes one byte of a name, and only ASCII letters have a case.

interface GlobOptions {
  readonly ignoreCase?: boolean;
  /** Takes a `[` that is never closed as itself, as ignore files do. */
  readonly allowUnclosedClass?: boolean;
}

const MAX_NESTING = 100;
const BYTES = Array.from({ length: 256 }, (_, byte): GlobToken => ({ kind: "byte", byte }));

const invalid = (reason: string): DowseError => new DowseError("bad-argument", reason);
const isLetter = (byte: number): boolean => (byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a;
const bytesOf = (char: string): number[] => (char < "\x80" ? [char.charCodeAt(0)] : [...pathToBytes(char)]);

/** Throws a `DowseError` whose message is only the reason. */
function parseGlob(glob: string, options: GlobOptions): GlobToken[] {
  const chars = [...glob];
  let at = 0;
  let classesClose = true;

  function sequence(depth: number): GlobToken[] {
    const tokens: GlobToken[] = [];
    while (at < chars.length && !endsBranch(depth)) {
      const char = chars[at++];
      if (char === "?") tokens.push({ kind: "class", bytes: [SLASH], negated: true });
      else if (char === "*") stars(tokens, depth);
      else if (char === "[" && classesClose) tokens.push(characterClass());
      else if (char === "{") tokens.push(alternatives(depth + 1));
      else if (char === "}") throw invalid("'}' closes no '{'; write '[}]' for the character");
      else tokens.push(...literal(char === "\\" ? escaped() : char));
    }
    return tokens;
  }

  function endsBranch(depth: number): boolean {
    return depth > 0 && (chars[at] === "," || chars[at] === "}");
  }

  function escaped(): string {
    if (at === chars.length) throw invalid("it ends in a lone '\\'; write '\\\\' for the character");
    return chars[at++];
  }

  function literal(char: string): GlobToken[] {
    return bytesOf(char).map((byte) => (options.ignoreCase && isLetter(byte) ? classOf([byte], false) : BYTES[byte]));
  }

  function classOf(bytes: number[], negated: boolean): GlobToken {
    const otherCase = options.ignoreCase ? bytes.filter(isLetter).map((byte) => byte ^ 0x20) : [];
    return { kind: "class", bytes: [...new Set([...bytes, ...otherCase])], negated };
  }

  /** `**` crosses directories only as a whole component. Anywhere else it is `*`. */
  function stars(tokens: GlobToken[], depth: number): void {
    const previous = chars[at - 2];
    const isDouble = chars[at] === "*";
    if (isDouble) at++;
    const isFirst = tokens.length === 0;
    const hasSlash = chars[at] === "/";
    const isLast = at === chars.length || (!isFirst && endsBranch(depth));
    if (!isDouble || !(isFirst || previous === "/") || !(hasSlash || isLast)) {
      tokens.push({ kind: "star" });
      return;
    }
    if (hasSlash) at++;
    if (tokens.length === 1 && tokens[0].kind === "directories") return;
    tokens.push({ kind: hasSlash || isFirst ? "directories" : "anything" });
  }

  function alternatives(depth: number): GlobToken {
    if (depth > MAX_NESTING) throw invalid(`its braces nest more than ${MAX_NESTING} deep`);
    const branches: GlobToken[][] = [];
    do {
      const branch = sequence(depth);
      if (branch.length > 0) branches.push(branch);
      if (at === chars.length) throw invalid("'{' is never closed; write '[{]' for the character");
    } while (chars[at++] === ",");
    // An empty branch counts only when there is no other.
    return { kind: "either", branches: branches.length > 0 ? branches : [[]] };
  }

  function characterClass(): GlobToken {
    const negated = chars[at] === "!" || chars[at] === "^";
    const first = negated ? at + 1 : at;
    const end = chars.indexOf("]", first + 1);
    const members = membersOf(chars.slice(first, end < 0 ? undefined : end));
    if (end >= 0) {
      at = end + 1;
      return classOf(members, negated);
    }
    if (!options.allowUnclosedClass) throw invalid("'[' is never closed; write '[[]' for the character");
    classesClose = false;
    return literal("[")[0];
  }

  return sequence(0);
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

/** The tokens of a glob, or an error that quotes it as it was `written`. */
export function tokensOf(glob: string, options: GlobOptions, written = glob): GlobToken[] {
  try {
    const tokens = parseGlob(glob, options);
    return tokens.length === 1 && tokens[0].kind === "directories" ? [{ kind: "anything" }] : tokens;
  } catch (cause) {
    throw new DowseError("bad-argument", `error parsing glob '${written}': ${reasonOf(cause)}`, { cause });
  }
}

/** The rule on one line of an ignore file, unless it is blank or a comment. */
export function parseRule(line: string, options: GlobOptions): GlobRule | undefined {
  const written = line.endsWith("\\ ") ? line : line.trimEnd();
  if (written === "" || written.startsWith("#")) return undefined;
  const verdict = written.startsWith("!") ? "include" : "exclude";
  let glob = verdict === "include" ? written.slice(1) : written;
  const isRooted = glob.startsWith("/");
  if (isRooted) glob = glob.slice(1);
  const onlyDirectories = glob.endsWith("/");
  if (onlyDirectories) glob = glob.slice(0, glob.endsWith("\\/") ? -2 : -1);
  if (!isRooted && !glob.includes("/") && glob !== "**") glob = `**/${glob}`;
  // `dir/**` is what the directory holds, and not the directory.
  if (glob.endsWith("/**")) glob += "/*";
  return { tokens: tokensOf(glob, options, written), verdict, onlyDirectories };
}

/**
 * The rules of an ignore file, if it has any. A bad line is reported and passed over. With `readsAnyBytes` it goes on past
 * a line that is not UTF-8, where ripgrep stops.
 */
export function parseIgnoreFile(
  bytes: Buffer,
  { ignoreCase, readsAnyBytes }: { readonly ignoreCase?: boolean; readonly readsAnyBytes?: boolean },
  onProblem: (reason: string) => void,
): GlobState | undefined {
  const text = pathFromBytes(bytes).replace(/^\ufeff+/, "");
  const [lines, misform] = [text.split(/\r?\n/), encodingProblemOf(text)];
  // It is not decoded, so that the same files are ignored as by git and ripgrep.
  if (misform) onProblem(misform);
  const invalid = readsAnyBytes ? -1 : lines.findIndex((line) => !line.isWellFormed());
  const rules: GlobRule[] = [];
  for (const [index, line] of lines.entries()) {
    if (index === invalid) {
      if (!misform) onProblem(`line ${index + 1}: not UTF-8, so the rules from here on have no effect`);
      break;
    }
    try {
      const rule = parseRule(line, { ignoreCase, allowUnclosedClass: true });
      if (rule) rules.push(rule);
    } catch (error) {
      onProblem(`line ${index + 1}: ${reasonOf(error)}`);
    }
  }
  return rules.length > 0 ? compileRules(rules) : undefined;
}

/**
 * Tests a file's relative path against a glob that is anchored as in `.gitignore`. It also holds below a matching
 * directory. Throws a `DowseError` for a bad glob.
 */
export function compileGlob(glob: string, { ignoreCase }: { ignoreCase?: boolean } = {}): (path: string) => boolean {
  // Alone, a glob is neither a comment nor an exception.
  const rule = parseRule(glob.replace(/^[#!]/, "\\$&"), { ignoreCase, allowUnclosedClass: true });
  if (!rule) return () => false;
  const below = [...rule.tokens, { kind: "byte", byte: SLASH } as const, { kind: "anything" } as const];
  const start = compileRules([rule, { ...rule, tokens: below, onlyDirectories: false }]);
  return (path) => start.judge(path, false) !== undefined;
}
