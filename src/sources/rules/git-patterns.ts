// git's glob dialect, which differs from ripgrep's: braces are plain characters, a class has escapes and POSIX names and
// never matches a slash, and a malformed pattern matches nothing. Patterns are bytes, here a character for each.
import { compileRules, type GlobRule, type GlobState, type GlobToken, SLASH } from "./glob-set.ts";

const NAMED_CLASSES = new Map(
  Object.entries({
    alnum: /[a-zA-Z\d]/,
    alpha: /[a-zA-Z]/,
    blank: /[ \t]/,
    cntrl: /[^ -~\x80-\xff]/,
    digit: /\d/,
    graph: /[!-~]/,
    lower: /[a-z]/,
    print: /[ -~]/,
    punct: /[!-/:-@[-`{-~]/,
    space: /[ \t\n\r]/,
    upper: /[A-Z]/,
    xdigit: /[a-fA-F\d]/,
  }),
);
const CHARS = Array.from({ length: 255 }, (_, i) => String.fromCharCode(i + 1));

type CharTest = (char: string) => boolean;

const lower = (char: string): string => (char >= "A" && char <= "Z" ? char.toLowerCase() : char);
const upper = (char: string): string => (char >= "a" && char <= "z" ? char.toUpperCase() : char);
const codeOf = (char: string): number => char.charCodeAt(0);

function literal(char: string, ignoreCase: boolean): GlobToken {
  return ignoreCase && lower(char) !== upper(char)
    ? { kind: "class", bytes: [lower(char), upper(char)].map(codeOf), negated: false }
    : { kind: "byte", byte: codeOf(char) };
}

/** The class that opens before `start`, and where it ends. Undefined if it is malformed. */
function classAt(glob: string, start: number, ignoreCase: boolean): { token: GlobToken; end: number } | undefined {
  const negated = glob[start] === "!" || glob[start] === "^";
  const tests: CharTest[] = [];
  const inEitherCase =
    (test: CharTest): CharTest =>
    (char) =>
      test(char) || (ignoreCase && test(upper(char)));
  let at = negated ? start + 1 : start;
  const next = (): string | undefined => glob[glob[at++] === "\\" ? at++ : at - 1];
  let previous: string | undefined;
  do {
    const close = glob.startsWith("[:", at) ? glob.indexOf("]", at + 2) : -1;
    if (close > at + 2 && glob[close - 1] === ":") {
      const members = NAMED_CLASSES.get(glob.slice(at + 2, close - 1));
      if (!members) return undefined;
      tests.push(inEitherCase((char) => members.test(char)));
      [at, previous] = [close + 1, undefined];
      continue;
    }
    const low = glob[at] === "-" && glob[at + 1] !== "]" ? previous : undefined;
    if (low !== undefined) at++;
    const high = next();
    if (high === undefined) return undefined;
    tests.push(low === undefined ? (char) => char === high : inEitherCase((char) => char >= low && char <= high));
    previous = low === undefined ? high : undefined;
  } while (glob[at] !== "]");
  // git folds the name, but not the class: a capital that stands alone in one then matches nothing.
  const isMember: CharTest = (char) => tests.some((test) => test(ignoreCase ? lower(char) : char));
  const bytes = CHARS.filter((char) => char !== "/" && isMember(char)).map(codeOf);
  return { token: { kind: "class", bytes: negated ? [...bytes, SLASH] : bytes, negated }, end: at + 1 };
}

/** The tokens of a glob in which only `**` crosses directories. Undefined if it is malformed. */
export function parseGitGlob(glob: string, ignoreCase: boolean): GlobToken[] | undefined {
  const tokens: GlobToken[] = [];
  for (let at = 0; at < glob.length; ) {
    const first = at;
    const char = glob[at++];
    if (char === "*") {
      while (glob[at] === "*") at++;
      const crosses = at - first > 1 && (first === 0 || glob[first - 1] === "/");
      if (crosses && glob[at] === "/") {
        tokens.push({ kind: "directories" });
        at++;
      } else tokens.push({ kind: crosses && (at === glob.length || glob.startsWith("\\/", at)) ? "anything" : "star" });
    } else if (char === "[") {
      const found = classAt(glob, at, ignoreCase);
      if (!found) return undefined;
      tokens.push(found.token);
      at = found.end;
    } else if (char === "?") tokens.push({ kind: "class", bytes: [SLASH], negated: true });
    else if (char === "\\" && at === glob.length) return undefined;
    else tokens.push(literal(char === "\\" ? glob[at++] : char, ignoreCase));
  }
  return tokens;
}

/** Only spaces go, and not one that is escaped. */
function withoutTrailingSpaces(line: string): string {
  let end = 0;
  for (let at = 0; at < line.length; at++) {
    if (line[at] === "\\") end = ++at + 1;
    else if (line[at] !== " ") end = at + 1;
  }
  return line.slice(0, end);
}

function ruleOf(line: string, ignoreCase: boolean): GlobRule | undefined {
  if (line.startsWith("#")) return undefined;
  const written = withoutTrailingSpaces(line.split("\0", 1)[0]);
  const verdict = written.startsWith("!") ? "include" : "exclude";
  const onlyDirectories = written.endsWith("/");
  const glob = written.slice(verdict === "include" ? 1 : 0, onlyDirectories ? -1 : undefined);
  const tokens = parseGitGlob(glob.includes("/") ? glob.replace(/^\//, "") : `**/${glob}`, ignoreCase);
  return glob !== "" && tokens ? { tokens, verdict, onlyDirectories } : undefined;
}

/** The rules of one of git's ignore files, if it has any. */
export function parseGitIgnore(bytes: Buffer, ignoreCase: boolean): GlobState | undefined {
  const text = bytes.toString("latin1").replace(/^\xef\xbb\xbf/, "");
  const rules = `${text}\n`.split(/\r?\n/).flatMap((line) => ruleOf(line, ignoreCase) ?? []);
  return rules.length > 0 ? compileRules(rules) : undefined;
}
