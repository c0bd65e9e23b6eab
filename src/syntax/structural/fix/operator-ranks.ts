// The grammars of Kotlin, Scala and Swift do not rank operators as their languages do, and Rust's does not parse a
// macro's arguments. There the operators in a piece of code are held against those beside it.
import { depthChangeOf } from "../../lexer.ts";
import type { TextSpan } from "./template.ts";

export interface Ranks {
  /** The operators of each rank, the loosest first. Any other word or sign between operands is looser still. */
  readonly levels: readonly RegExp[];
  /** Those that do not group to the left. */
  readonly groupsRight: RegExp;
}

export const KOTLIN_RANKS: Ranks = {
  levels: [
    /^\|\|$/,
    /^&&$/,
    /^[=!]==?$/,
    /^[<>]=?$/,
    /^!?(?:in|is)$/,
    /^\?:$/,
    /^(?!if$|else$|as$)\w+$/,
    /^\.\.<?$/,
    /^[-+]$/,
    /^[*/%]$/,
    /^as$/,
  ],
  groupsRight: /^$/,
};

export const RUST_RANKS: Ranks = {
  levels: [
    /^\.\.=?$/,
    /^\|\|$/,
    /^&&$/,
    /^(?:[=!]=|[<>]=?)$/,
    /^\|$/,
    /^\^$/,
    /^&$/,
    /^(?:<<|>>)$/,
    /^[-+]$/,
    /^[*/%]$/,
    /^as$/,
  ],
  groupsRight: /^(?:[=!]=|[<>]=?|\.\.=?)$/,
};

export const SCALA_RANKS: Ranks = {
  levels: [/^\|/, /^\^/, /^&/, /^(?:==|!)/, /^(?!<-$)[<>]/, /^:./, /^[-+](?!=$)/, /^[*/%](?!=$)/],
  groupsRight: /.:$/,
};

export const SWIFT_RANKS: Ranks = {
  levels: [
    /^\|\|$/,
    /^&&$/,
    /^(?:[=!]==?|[<>]=?|~=)$/,
    /^\?\?$/,
    /^(?:is|as)$/,
    /^\.\.[.<]$/,
    /^(?:&?[-+]|[|^])$/,
    /^(?:&?\*|[/%&])$/,
    /^&?(?:<<|>>)$/,
  ],
  groupsRight: /^(?:\?\?|[=!]==?|[<>]=?|~=|\.\.[.<]|&?<<|&?>>)$/,
};

const SIGN = String.raw`\.\.[.<=]?|[-+*/%&|^<>=!?:~]+`;
const INFIX = new RegExp(
  String.raw`(?<=[\w)\]}"!?])(?:\s+(${SIGN}|\w+)(?=[?!]?\s)|(?<![!?])(?![<>])(${SIGN})(?=[\w("]))`,
  "g",
);
const LEFT = new RegExp(String.raw`([\w)\]}"]?)([ \t]*)(${SIGN}|(?<=\s)\w+(?=\s))([ \t]*)$`);
const RIGHT = new RegExp(String.raw`^(?:[ \t]+(${SIGN}|\w+)[?!]?\s|(?![<>])(${SIGN})[\w("])`);
const SUFFIX = /^(?:\s*[?!]*\.(?!\.)|[([]|[!?])/;
/** Signs and words that part expressions without joining them. */
const NO_OPERATOR = /^(?:[-+*/%&|^]?=|:|->|=>|<-|else|return|throw|yield|if|while|guard|switch|case|where|do|then)$/;
const STRING_OR_COMMENT = /"""[\s\S]*?"""|"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[\s\S]*?\*\//g;
const NEAR = 80;

/** The code with nothing in its brackets and strings. */
function topLevelOf(code: string): string {
  let depth = 0;
  return code
    .replace(STRING_OR_COMMENT, (text) => (text[0] === '"' ? '""' : " "))
    .replace(/[^()[\]{}]+|./gs, (text) => {
      const before = depth;
      depth += depthChangeOf(text);
      return Math.min(before, depth) === 0 ? text : "";
    });
}

/** Whether a span is one operand of the operators beside it. Undefined if there are none, or if that is for the tree to tell. */
export function isOperand({ levels, groupsRight }: Ranks, text: string, { from, to }: TextSpan): boolean | undefined {
  const rankOf = (operator: string): number => levels.findIndex((level) => level.test(operator));
  const outline = topLevelOf(text.slice(from, to)).replace(/::|(?<=\w)!(?=[([{])/g, (sign, at, all) =>
    all[at - 1] === " " ? sign : "",
  );
  const inner = Array.from(outline.matchAll(INFIX), ([, spaced, tight]) => spaced ?? tight);
  const isKeyed = /^\w+\s+[\w(]/.test(outline) && inner.length === 0;
  const loosest = isKeyed ? -1 : inner.reduce((least, operator) => Math.min(least, rankOf(operator)), levels.length);
  const [, operand, gap, before = "", space] = LEFT.exec(text.slice(Math.max(0, from - NEAR), from)) ?? [];
  const after = text.slice(to, to + NEAR);
  const [, spaced, next = spaced ?? ""] = RIGHT.exec(after) ?? [];
  const isOperator = (token: string): boolean =>
    token !== "" && !NO_OPERATOR.test(token) && (/^\W/.test(token) || rankOf(token) >= 0);
  const isPrefix = /^[-+!~&*]$/.test(before) && space === "" && (operand === "" || gap !== "");
  const opensTypes = before === "<" && gap === "";
  const [left, right] = [operand !== "" && !isPrefix && !opensTypes && isOperator(before), isOperator(next)];
  const hasSuffix = !right && SUFFIX.test(after);
  if (
    (hasSuffix || isPrefix) &&
    (loosest < levels.length || (hasSuffix && /^[-+!~&*]/.test(outline)) || before === outline[0])
  )
    return false;
  if (!left && !right) return hasSuffix || isPrefix || undefined;
  if (loosest === levels.length) return true;
  const isChain = (operator: string): boolean => /^(?:&&|\|\||\?[?:])$/.test(operator) && inner.includes(operator);
  const takes = (operator: string, isTied: boolean): boolean =>
    rankOf(operator) > loosest || (rankOf(operator) === loosest && isTied && !isChain(operator));
  return !(left && takes(before, true)) && !(right && takes(next, groupsRight.test(next) || loosest < 0));
}
