import type { Node } from "web-tree-sitter";
import type { Dialect, MaybeNode } from "../dialect.ts";
import { allParts, boundNames, enclosing, fieldOf, kindBySpelling } from "./nodes.ts";

const PATTERNS = {
  pattern_list: allParts,
  tuple_pattern: allParts,
  list_pattern: allParts,
  list_splat_pattern: allParts,
};

/** The class of an assignment such as `self.size = 0`, if its `__init__` makes it. */
function initialisedClass(assignment: Node): MaybeNode {
  if (!/^self\.\w+$/.test(fieldOf(assignment, "left")?.text ?? "")) return undefined;
  const method = enclosing(assignment, "function_definition");
  return fieldOf(method, "name")?.text === "__init__"
    ? fieldOf(enclosing(method, "class_definition"), "name")
    : undefined;
}

function assignedNames(assignment: Node): MaybeNode[] {
  const left = fieldOf(assignment, "left");
  if (left?.type !== "attribute") return boundNames(left, ["identifier"], PATTERNS);
  return [initialisedClass(assignment) && fieldOf(left, "attribute")];
}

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
        kind: (node, name, isLocal) =>
          isLocal ? "variable" : fieldOf(node, "right")?.type === "lambda" ? "function" : kindBySpelling(name),
        names: assignedNames,
        container: initialisedClass,
      },
    },
    comments: ["comment"],
    strings: ["string"],
    interpolations: ["interpolation"],
  },
};
