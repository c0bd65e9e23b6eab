import type { Dialect } from "../dialect.ts";
import { anyOf, C_COMMENT, dollarTemplate, ESCAPE, NAME, QUOTE_OR_LINE_END, regex, SINGLE_QUOTED } from "./tokens.ts";

const line = regex("gm");

const MODIFIER = /public|protected|private|static|final|abstract|synchronized|def|@\w+(?:\([^()\n]*\))?/;
const TYPE =
  /(?:void|boolean|byte|char|short|int|long|float|double|(?:[a-z]\w*\.)*[A-Z][\w.]*(?:<[^=(){}\n]{1,200}>)?)(?:\[\])*/;
const START = regex("")`^[ \t]*(?:${MODIFIER}[ \t]+)*`;
/** At least a modifier or a type, which tells a definition from a call or an assignment. */
const DECLARED = regex("")`^[ \t]*(?:(?:${MODIFIER}[ \t]+)+(?:<[^<>\n]*>[ \t]*)?(?:${TYPE}[ \t]+)?|${TYPE}[ \t]+)`;
const QUOTED = /" *"/;

export const groovy: Dialect = {
  languages: ["Groovy", "Gradle"],
  nameCharacters: { anywhere: "$" },
  lexis: {
    comment: C_COMMENT,
    string: anyOf(/'''[\s\S]*?(?:'''|$)/, SINGLE_QUOTED),
    templates: [dollarTemplate(/"""/, /"""/, ESCAPE), dollarTemplate(/"/, QUOTE_OR_LINE_END, ESCAPE)],
  },
  patterns: [
    { kind: "class", pattern: line`${START}(?:class|record)[ \t]+(${NAME})`, rest: "block" },
    { kind: "interface", pattern: line`${START}(?:@?interface|trait)[ \t]+(${NAME})`, rest: "block" },
    { kind: "enum", pattern: line`${START}enum[ \t]+(${NAME})`, rest: "block" },
    { kind: "target", pattern: line`^[ \t]*task(?:[ \t]+|[ \t]*\([ \t]*)(${NAME}|${QUOTED})`, rest: "block" },
    { kind: "target", pattern: line`\btasks\.(?:register|create)[ \t]*\([ \t]*(${QUOTED})`, rest: "block" },
    { kind: "function", pattern: line`${DECLARED}(${NAME}|${QUOTED})(?=[ \t]*\()`, rest: "block" },
    { kind: "function", pattern: line`${DECLARED}(${NAME})(?=[ \t]*=[ \t]*\{)`, rest: "block" },
    { kind: "function", pattern: line`^[ \t]+([A-Z]\w*)(?=\([^(){}]*\)[ \t]*\{)`, rest: "block" },
    { kind: "constant", pattern: line`${DECLARED}([A-Z][A-Z\d_]+)(?=[ \t]*=(?!=))` },
    { kind: "variable", pattern: line`${DECLARED}(${NAME})(?=[ \t]*(?:=(?!=)|;|\r?$))` },
    { kind: "variable", pattern: line`^[ \t]*(?:project\.)?ext\.(${NAME})(?=[ \t]*=(?!=))` },
  ],
};
