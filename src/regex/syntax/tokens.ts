// Cuts a pattern into tokens and tells which flags hold at each. It validates nothing: what it does not know, it passes
// on as `other` for the library to parse or refuse.

export interface RegexFlags {
  readonly i: boolean;
  readonly m: boolean;
  readonly s: boolean;
  readonly u: boolean;
  readonly x: boolean;
  readonly R: boolean;
}

export type RegexToken = { readonly text: string; readonly flags: RegexFlags } & (
  | { readonly kind: "literal"; readonly char: number }
  /** `.`, `\w`, `\p{Greek}` or a whole `[...]`, with the characters that are spelled out in it. */
  | { readonly kind: "class"; readonly literals: readonly number[] }
  | { readonly kind: "other" }
);

const ESCAPE = /\\(?:[xuUpP]\{[^}]*\}|x\w{2}|u\w{4}|U\w{8}|[pP].|b\{[a-z-]+\}|.)?/suy;
const GROUP_OPENING = /\((?:\?(?:P?<[^>]*>|[a-zA-Z-]*[:)]))?/y;
const COUNT = /\{[^}]*\}?/y;
const IGNORED = /(?:\p{White_Space}+|#[^\n]*)*/uy;
const SET_OPERATOR = /&&|--|~~/y;
const POSIX_CLASS = /\[:\^?(?:alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit):\]/y;
export const CONTROLS: Readonly<Record<string, number>> = { a: 7, t: 9, n: 10, v: 11, f: 12, r: 13 };

function textAt(source: string, at: number, shape: RegExp): string {
  shape.lastIndex = at;
  return shape.exec(source)?.[0] ?? "";
}

/** The character that an escape stands for, if it stands for one. */
function unescaped(text: string): number | undefined {
  if (text.length === 2) return /[^\dA-Za-z<>\x80-\uffff]/.test(text[1]) ? text.charCodeAt(1) : CONTROLS[text[1]];
  const digits = /^\\[xuU]\{?([\da-fA-F]+)\}?$/.exec(text)?.[1];
  const char = Number.parseInt(digits ?? "", 16);
  return char < 0xd800 || (char > 0xdfff && char <= 0x10ffff) ? char : undefined;
}

function atomAt(source: string, at: number, flags: RegexFlags): RegexToken {
  if (source[at] !== "\\") {
    const char = source.codePointAt(at) as number;
    return { kind: "literal", text: char > 0xffff ? source.slice(at, at + 2) : source[at], flags, char };
  }
  const text = textAt(source, at, ESCAPE);
  const char = unescaped(text);
  if (char !== undefined) return { kind: "literal", text, flags, char };
  return /^\\[dswp]/i.test(text) ? { kind: "class", text, flags, literals: [] } : { kind: "other", text, flags };
}

function bracketsAt(source: string, from: number, flags: RegexFlags): RegexToken {
  const literals: number[] = [];
  let at = from;
  const after = (place: number): number => place + (flags.x ? textAt(source, place, IGNORED).length : 0);
  const skip = (text: string): boolean => {
    if (text === "" || !source.startsWith(text, at)) return false;
    at = after(at + text.length);
    return true;
  };
  const takeMember = (): void => {
    const atom = atomAt(source, at, flags);
    if (atom.kind === "literal") literals.push(atom.char);
    skip(atom.text);
  };
  for (let depth = 0; at < source.length; ) {
    if (depth > 0 && (skip(textAt(source, at, POSIX_CLASS)) || skip(textAt(source, at, SET_OPERATOR)))) continue;
    if (skip("[")) {
      depth++;
      skip("^");
      // These are members of a class that they come first in.
      if (source[at] === "]") takeMember();
      else while (source[at] === "-") takeMember();
    } else if (source[at] === "]") {
      if (--depth === 0) return { kind: "class", text: source.slice(from, at + 1), flags, literals };
      skip("]");
    } else {
      takeMember();
      // A range may end with any character, `[` included.
      if (source[at] === "-" && /[^\]-]/.test(source[after(at + 1)] ?? "") && skip("-")) takeMember();
    }
  }
  return { kind: "other", text: source.slice(from), flags };
}

function tokenAt(source: string, at: number, flags: RegexFlags): RegexToken {
  const ignored = flags.x ? textAt(source, at, IGNORED) : "";
  if (ignored) return { kind: "other", text: ignored, flags };
  switch (source[at]) {
    case "[":
      return bracketsAt(source, at, flags);
    case ".":
      return { kind: "class", text: ".", flags, literals: [] };
    case "(":
      return { kind: "other", text: textAt(source, at, GROUP_OPENING), flags };
    case "{":
      return { kind: "other", text: textAt(source, at, COUNT), flags };
    default:
      return ")|*+?^$".includes(source[at]) ? { kind: "other", text: source[at], flags } : atomAt(source, at, flags);
  }
}

function withFlagsOf(opening: string, flags: RegexFlags): RegexFlags {
  const [, on = "", off = ""] = /^\(\?(\w*)-?(\w*)[:)]$/.exec(opening) ?? [];
  const changes = [...[...on].map((flag) => [flag, true]), ...[...off].map((flag) => [flag, false])];
  return changes.length === 0 ? flags : { ...flags, ...Object.fromEntries(changes) };
}

export function tokenize(source: string, initial: RegexFlags): RegexToken[] {
  const tokens: RegexToken[] = [];
  const outer: RegexFlags[] = [];
  let flags = initial;
  for (let at = 0; at < source.length; ) {
    const token = tokenAt(source, at, flags);
    tokens.push(token);
    at += token.text.length;
    if (token.kind !== "other") continue;
    if (token.text === ")") flags = outer.pop() ?? flags;
    if (token.text[0] !== "(") continue;
    if (!token.text.endsWith(")")) outer.push(flags);
    flags = withFlagsOf(token.text, flags);
  }
  return tokens;
}
