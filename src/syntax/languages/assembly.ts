import type { Dialect } from "../dialect.ts";
import { DEFINE } from "./c.ts";
import { anyOf, C_COMMENT, DOUBLE_QUOTED, NAME, regex } from "./tokens.ts";

const line = regex("gm");
const lineInAnyCase = regex("gmi");

/** Up to the directive that closes it, if that comes within 64 KiB and before the next of its kind. */
const upTo = (end: RegExp, next: RegExp): RegExp => regex("yi")`(?:(?!${next})[\s\S]){0,65536}?${end}`;

/** The macros with which the Linux kernel marks its symbols. C libraries and the BSDs share `ENTRY` and `END`. */
const LINUX = {
  functionStart:
    /\b(?:SYM_(?:TYPED_)?(?:FUNC|CODE)_START\w*|ENTRY\w*|GLOBAL_ENTRY|_GLOBAL\w*|LEAF|NESTED|FUNC_START|WEAK)\(/,
  functionEnd: /\b(?:SYM_\w+_END|ENDPROC|END)\(/,
  data: /SYM_DATA(?:_START)?(?:_LOCAL)?\(/,
  label: /SYM_INNER_LABEL\w*\(/,
};

export const assembly: Dialect = {
  languages: ["Assembly"],
  lexis: {
    // `#`, `;` and `@` also mark operands and end statements, so they count only between blanks or at a line's start.
    comment: anyOf(C_COMMENT, /(?<!\S)(?:;|[#@](?=[ \t#])(?![ \t]*(?:define|undef|if|el|endif|include)))[^\r\n]*/),
    string: DOUBLE_QUOTED,
  },
  patterns: [
    DEFINE,
    { kind: "macro", pattern: lineInAnyCase`^[ \t]*[.%]macro[ \t]+(${NAME})`, rest: upTo(/[.%]endm/, /[.%]macro/) },
    { kind: "macro", pattern: lineInAnyCase`^[ \t]*%(?:x?define|assign)[ \t]+(${NAME})` },
    {
      kind: "function",
      pattern: line`^[ \t]*${LINUX.functionStart}[ \t]*(${NAME})`,
      rest: upTo(LINUX.functionEnd, LINUX.functionStart),
    },
    // Go's assembler: `TEXT runtime.memmove(SB)`, where the dot is U+00B7 in UTF-8.
    { kind: "function", pattern: line`^TEXT[ \t]+(?:[^\s(]*\xc2\xb7)?(${NAME})` },
    { kind: "function", pattern: lineInAnyCase`^[ \t]*(${NAME})(?=[ \t]+proc\b)`, rest: upTo(/\bendp\b/, /\nproc\b/) },
    { kind: "variable", pattern: line`^[ \t]*${LINUX.data}[ \t]*(${NAME})` },
    { kind: "label", pattern: line`^[ \t]*${LINUX.label}[ \t]*(${NAME})` },
    { kind: "constant", pattern: lineInAnyCase`^[ \t]*\.(?:equ|equiv|set)[ \t]+(${NAME})(?=[ \t]*,)` },
    { kind: "constant", pattern: lineInAnyCase`^[ \t]*(${NAME})(?=:?[ \t]+equ\b|[ \t]*=(?!=))` },
    { kind: "constant", pattern: line`\bPROVIDE(?:_HIDDEN)?[ \t]*\([ \t]*(${NAME})` },
    { kind: "label", pattern: line`^[ \t]*(${NAME})(?=:)` },
  ],
};
