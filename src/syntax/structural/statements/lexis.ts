// The comments and strings of languages whose definitions are found without a lexer.
import type { Lexis } from "../../dialect.ts";
import { anyOf, C_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED } from "../../languages/shared.ts";

export const PYTHON_LEXIS: Lexis = {
  comment: /#[^\r\n]*/,
  string: anyOf(
    /"""(?:[^"\\]+|\\[\s\S]|"(?!""))*(?:""")?/,
    /'{3}(?:[^'\\]+|\\[\s\S]|'(?!''))*(?:'{3})?/,
    DOUBLE_QUOTED,
    SINGLE_QUOTED,
  ),
};

/** A slash opens a regular expression where no operand stands before it. */
const REGEX =
  /\/(?<=(?:[-+*%<>(,=:[&|?{};]|\W!|\b(?:return|typeof|case))\s{0,256}\/)(?:[^/\\[\r\n]|\\.|\[(?:[^\]\\\r\n]|\\.)*\])+\//;

/** Not for JSX, whose text may hold anything. */
export const TYPESCRIPT_LEXIS: Lexis = {
  comment: C_COMMENT,
  string: anyOf(DOUBLE_QUOTED, SINGLE_QUOTED, REGEX),
  templates: [{ open: /`/, marks: /\\[\s\S]|(?<hole>\$\{)|(?<close>`)/g }],
};
