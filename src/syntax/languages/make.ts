import type { Dialect } from "../dialect.ts";
import { REST_OF_LINE, regex } from "./tokens.ts";

const line = regex("gm");

/** Not in a recipe, nor on a line that continues another. */
const START = /^(?<!\\\r?\n) */;
/** An assignment in a conditional is often indented with a tab. Unlike one in a recipe, it has blanks around its sign. */
const INDENTED = /^(?<!\\\r?\n)\t+(?=[\w.-]+[ \t]+[:?]?=\s)/;
const WORD = /[\w\x80-\xff][\w./+\x80-\xff-]*/;
const MODIFIERS = /(?:(?:export|override|private)[ \t]+)*/;
const RECIPE = regex("y")`${REST_OF_LINE}(?:\n\s*?(?<=\n)\t${REST_OF_LINE})*`;

export const make: Dialect = {
  languages: ["Makefile"],
  nameCharacters: { anywhere: "-" },
  lexis: { comment: /#(?<![\\$]#)(?<!\n\t[^\n]{0,500}\S#)[^\r\n]*/ },
  patterns: [
    { kind: "macro", pattern: line`${START}${MODIFIERS}define[ \t]+(${WORD})`, rest: /[\s\S]{0,65536}?\n\s*endef\b/y },
    // `+=` adds to a variable that is defined elsewhere.
    {
      kind: "variable",
      pattern: line`(?:${START}|${INDENTED})${MODIFIERS}(${WORD})(?<!\+)(?=[ \t]*(?::{0,3}|[?!])=)`,
      rest: REST_OF_LINE,
    },
    {
      kind: "target",
      pattern: line`(?=[\w\x80-\xff])(?<![\w.+-])(?<=^(?<!\\\r?\n)(?:[^\s:=,]+ +){0,16}(?:\$[({]\w+[)}]\/)?)(${WORD})(?=(?:[ \t]+[^\s:=]+){0,16}[ \t]*&?::?(?![:=]))`,
      rest: RECIPE,
    },
  ],
};
