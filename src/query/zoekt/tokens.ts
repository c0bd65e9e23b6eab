import { DowseError } from "../../base/errors.ts";

/** Each prefix, and the field that it stands for. */
const FIELDS = {
  "archived:": "archived",
  "b:": "branch",
  "branch:": "branch",
  "c:": "content",
  "case:": "case",
  "content:": "content",
  "f:": "file",
  "file:": "file",
  "fork:": "fork",
  "lang:": "lang",
  "meta.": "meta",
  "public:": "public",
  "r:": "repo",
  "regex:": "text",
  "repo:": "repo",
  "sym:": "sym",
  "t:": "type",
  "type:": "type",
} as const;
type Prefix = keyof typeof FIELDS;

export interface ZoektAtom {
  readonly field: (typeof FIELDS)[Prefix];
  /** Without its prefix and quotes. */
  readonly text: string;
  readonly typed: string;
}

export type ZoektToken = ZoektAtom | "(" | ")" | "-" | "or";

const PIECE = /"((?:[^"\\]|\\.)*)"|\\.|[^"\\]/sy;

export const badQuery = (message: string): DowseError => new DowseError("bad-query", `query: ${message}`);
const isSpace = (char: string): boolean => char === " " || char === "\t" || char === "\n";

/** The text from here to a space, or to a parenthesis that closes none of its own. Quotes drop one level of backslashes. */
function wordAt(source: string, start: number): { text: string; end: number; isOpen: boolean } {
  let [text, end, depth] = ["", start, 0];
  while (end < source.length && !isSpace(source[end]) && !(source[end] === ")" && depth === 0)) {
    PIECE.lastIndex = end;
    const [piece, quoted] = PIECE.exec(source) ?? [];
    if (piece === undefined)
      throw badQuery(
        `${source[end] === '"' ? "unterminated quoted string" : "lone \\ at end"}; type \\${source[end]} to find it`,
      );
    depth += Number(piece === "(") - Number(piece === ")");
    text += quoted?.replace(/\\(.)/gs, "$1") ?? piece;
    end += piece.length;
  }
  return { text, end, isOpen: depth > 0 && end < source.length };
}

function tokenAt(source: string, start: number): [token: ZoektToken, end: number] {
  const first = source[start];
  if (first === "-" || first === ")") return [first, start + 1];
  const { text, end, isOpen } = wordAt(source, start);
  // `(a b)` is a group, and `(a|b)` a regex.
  if (first === "(" && isOpen) return [first, start + 1];
  const typed = source.slice(start, end);
  if (typed === "or") return [typed, end];
  const prefix = (Object.keys(FIELDS) as Prefix[]).find((known) => typed.startsWith(known));
  return [{ field: prefix ? FIELDS[prefix] : "text", text: text.slice(prefix?.length), typed }, end];
}

export function tokensOf(source: string): ZoektToken[] {
  const tokens: ZoektToken[] = [];
  for (let at = 0; at < source.length; ) {
    if (isSpace(source[at])) at++;
    else [tokens[tokens.length], at] = tokenAt(source, at);
  }
  return tokens;
}
