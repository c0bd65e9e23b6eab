import type { DefinitionKind } from "../../model/definitions.ts";
import type { Dialect, LinePattern } from "../dialect.ts";
import { anyOf, BLOCK_COMMENT, NAME, regex } from "./tokens.ts";

const inAnyCase = regex("gi");

const IDENTIFIER = regex("")`${NAME}|"[^"\n]+"|\x60[^\x60\n]+\x60|\[[^\]\n]+\]`;
const OPTIONS =
  /(?:(?:or\s+(?:replace|alter)|global|local|temp|temporary|unlogged|unique|virtual|foreign|external|materialized|recursive|constraint|(?:non)?clustered|(?:non)?editionable|(?:definer|algorithm)\s*=\s*\S+|sql\s+security\s+\w+)\s+)*/;
/** To its semicolon, across a body in dollar quotes, but not into the next definition. */
const STATEMENT = /(?:(?!\bcreate\s)[^;$]|(\$\w*\$)[\s\S]{0,65536}?\1|\$){0,65536};?/iy;

const create = (kind: DefinitionKind, objects: RegExp): LinePattern => ({
  kind,
  pattern: inAnyCase`\bcreate\s+${OPTIONS}${objects}\s+(?:concurrently\s+)?(?:if\s+not\s+exists\s+)?(?:${IDENTIFIER}\.)*(?!on\b|if\b)(${IDENTIFIER})`,
  rest: STATEMENT,
});

const COLUMN_TYPE =
  /\[?(?:(?:tiny|small|medium|big)?(?:int|serial)\d*|integer|n?(?:var)?char2?|character|(?:tiny|medium|long|ci)?(?:text|blob)|clob|bool(?:ean)?|bit|date(?:time2?)?|time(?:stamp)?(?:tz)?|interval|dec(?:imal)?|numeric|number|real|float\d*|double|money|uuid|uniqueidentifier|jsonb?|xml|bytea|(?:var)?binary|enum|string)\b/;

export const sql: Dialect = {
  languages: ["SQL", "PLpgSQL", "PLSQL", "TSQL", "SQLPL"],
  lexis: {
    comment: anyOf(/--[^\r\n]*/, BLOCK_COMMENT),
    string: /'[^'\\]*(?:(?:''|\\(?!'[\s,);])[\s\S]|\\)[^'\\]*)*'?/,
  },
  patterns: [
    create("table", /table|view/),
    create("function", /function|proc(?:edure)?|trigger|aggregate/),
    create("type", /type|domain/),
    create("namespace", /schema|database|package(?:\s+body)?/),
    create("variable", /index|sequence/),
    {
      kind: "field",
      pattern: inAnyCase`(?=[\w"\x60[])(?<=[(,]\s{0,500})(?!key\b|index\b|as\b)(${IDENTIFIER})(?=\s+${COLUMN_TYPE})`,
    },
  ],
};
