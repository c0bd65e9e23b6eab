import type { Dialect } from "../dialect.ts";
import { anyOf, C_COMMENT, DOUBLE_QUOTED, NAME, regex, SINGLE_QUOTED } from "./tokens.ts";

const global = regex("g");

const STATEMENT = /(?<=[;{}]\s{0,2000})/;
const TO_SEMICOLON = /[^;{}]{0,2000};/y;

export const protobuf: Dialect = {
  languages: ["Protocol Buffer"],
  lexis: { comment: C_COMMENT, string: anyOf(DOUBLE_QUOTED, SINGLE_QUOTED) },
  patterns: [
    { kind: "struct", pattern: global`\bmessage\s+(${NAME})(?=\s*\{)`, rest: "block" },
    { kind: "enum", pattern: global`\benum\s+(${NAME})(?=\s*\{)`, rest: "block" },
    { kind: "interface", pattern: global`\bservice\s+(${NAME})(?=\s*\{)`, rest: "block" },
    { kind: "method", pattern: global`\brpc\s+(${NAME})(?=\s*\()`, rest: TO_SEMICOLON },
    { kind: "field", pattern: global`\boneof\s+(${NAME})(?=\s*\{)`, rest: "block" },
    {
      kind: "field",
      pattern: global`(?:\b(?<!\.)(?=\w)(?!option\b)[\w.]+\s+|>\s*)(${NAME})(?=\s*=\s*\d)`,
      rest: TO_SEMICOLON,
    },
    { kind: "constant", pattern: global`\b(?=\w+\s*=\s*-?\d)${STATEMENT}(${NAME})`, rest: TO_SEMICOLON },
  ],
};
