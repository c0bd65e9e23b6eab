import type { Dialect } from "../dialect.ts";
import { allParts, boundNames, fieldOf, kindBySpelling } from "./shared.ts";

const PATTERNS = {
  pattern_list: allParts,
  tuple_pattern: allParts,
  list_pattern: allParts,
  list_splat_pattern: allParts,
};

export const python: Dialect = {
  languages: ["Python", "Starlark"],
  grammar: {
    name: "python",
    definitions: {
      class_definition: { kind: "class" },
      function_definition: { kind: (_node, name) => (name.text === "__init__" ? "constructor" : "function") },
      type_alias_statement: {
        kind: "type",
        names: (node) => fieldOf(node, "left")?.descendantsOfType("identifier")[0],
      },
      assignment: {
        kind: (node, name) => (fieldOf(node, "right")?.type === "lambda" ? "function" : kindBySpelling(name)),
        names: (node) => boundNames(fieldOf(node, "left"), ["identifier"], PATTERNS),
        skipsLocals: true,
      },
    },
    comments: ["comment"],
    strings: ["string"],
    interpolations: ["interpolation"],
  },
};
