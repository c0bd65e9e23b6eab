import { DowseError, type Remedy, reasonOf } from "../../base/errors.ts";
import { syntaxOf } from "../rust/library.ts";

/** These two remedies name options of `grep`. Other callers replace them through `compileAdvising`. */
export const AS_TEXT: Remedy = {
  command: "to match the whole pattern as text, use -F.",
  program: "to match the whole pattern as text, set fixedStrings.",
};
export const ACROSS_LINES: Remedy = {
  command: "use -U (--multiline) to match across lines",
  program: "search for one of the lines, and read those around it",
};
const WITH_UNICODE: Remedy = { command: "--no-unicode turns it off too." };

const ESCAPE_IT = [undefined, "To match a special character, put a backslash before it", AS_TEXT] as const;

/** The library's errors have no code, only a text. It chooses nothing but the advice that is added to that text. */
const REMEDIES: readonly (readonly [reason: RegExp, advice: string, remedy?: Remedy])[] = [
  [/look-around/, "Match the surrounding text as well, or filter the results with a second search."],
  [/backreferences/, "Spell the repeated text out. For a character by its number, write \\xNN."],
  [/Unicode not allowed/, "Write bytes as \\xNN, or leave Unicode on: drop (?-u)", WITH_UNICODE],
  [/Unicode property/, "Name a category or a script, as in \\p{Lu} or \\p{Greek}."],
  [/nested/, "Remove some levels of brackets."],
];

/** The library's complaint about a pattern: the pattern, a line that marks the place, and the reason. */
function explain(complaint: string, cause?: unknown): DowseError {
  const lastLine = complaint.slice(complaint.lastIndexOf("\n"));
  const [, advice, remedy] = REMEDIES.find(([reason]) => reason.test(lastLine)) ?? ESCAPE_IT;
  return new DowseError("bad-regex", `${complaint}\n${advice}`, { cause, remedy });
}

export function badPart(part: string, reason: string, cause?: unknown): DowseError {
  return explain(`regex parse error:\n    ${part}\nerror: ${reason}`, cause);
}

export function tooLarge(cause: unknown): DowseError {
  const message =
    "the regex is too large to compile; lower its repetition counts, or search with fewer patterns at once";
  return new DowseError("bad-regex", message, { cause });
}

export const tooLong = (subject: string, most: number): DowseError =>
  new DowseError("bad-regex", `${subject} more than ${most} characters; search for a part at a time`);

export function lineEndInPattern(char: number): DowseError {
  const shown = char === 0 ? "\\0" : JSON.stringify(String.fromCharCode(char)).slice(1, -1);
  return new DowseError(
    "bad-regex",
    `the literal "${shown}" is not allowed in a regex, which matches one line at a time`,
    { remedy: ACROSS_LINES },
  );
}

/** The library was given a rewritten pattern. This finds the fault again in what the user wrote. */
export function badSyntax(sources: readonly string[], cause: unknown): DowseError {
  if (cause instanceof DowseError) return cause;
  const reason = /\nerror: (.*)$/.exec(reasonOf(cause))?.[1];
  if (reason === undefined) return tooLarge(cause);
  for (const source of sources) {
    try {
      syntaxOf(source);
    } catch (error) {
      const complaint = reasonOf(error);
      if (/\nerror: (?!pattern can match invalid)/.test(complaint)) return explain(complaint, cause);
    }
  }
  return badPart(sources.join("|"), reason, cause);
}
