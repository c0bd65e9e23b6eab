import type { Node } from "web-tree-sitter";
import type { Dialect } from "../dialect.ts";
import { always, childOf, field, fieldOf, lacksBody, recordField } from "./nodes.ts";
import { anyOf, C_COMMENT, DOUBLE_QUOTED, listsAfter, SINGLE_QUOTED, TRIPLE_QUOTED } from "./tokens.ts";

const declaredNames = (node: Node) => field("declarator")(node).map((one) => fieldOf(one, "name"));

function fieldKind(node: Node) {
  const modifiers = childOf(node, "modifiers");
  return childOf(modifiers, "static") && childOf(modifiers, "final") ? "constant" : "field";
}

export const java: Dialect = {
  languages: ["Java"],
  nameCharacters: { anywhere: "$" },
  lexis: { comment: C_COMMENT, string: anyOf(TRIPLE_QUOTED, DOUBLE_QUOTED, SINGLE_QUOTED) },
  grammar: {
    name: "java",
    skeleton: {
      opensScope: /\b(?:class|interface|enum)\s+[^\s),;]|\brecord\s+[^\s(<),;=]+\s*[(<]/,
      noise: [listsAfter(/\w\((?<!\brecord\s+\w+\()/)],
    },
    definitions: {
      class_declaration: { kind: "class" },
      record_declaration: { kind: "class" },
      interface_declaration: { kind: "interface" },
      annotation_type_declaration: { kind: "interface" },
      enum_declaration: { kind: "enum" },
      enum_constant: { kind: "constant" },
      method_declaration: { kind: "method", isDeclaration: lacksBody },
      annotation_type_element_declaration: { kind: "method", isDeclaration: always },
      constructor_declaration: { kind: "constructor" },
      compact_constructor_declaration: { kind: "constructor" },
      field_declaration: { kind: fieldKind, names: declaredNames },
      constant_declaration: { kind: "constant", names: declaredNames },
      formal_parameter: { kind: "field", names: recordField },
    },
  },
};
