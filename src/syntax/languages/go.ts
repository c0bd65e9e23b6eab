import type { Node } from "web-tree-sitter";
import type { Dialect, MaybeNode } from "../dialect.ts";
import { always, field, fieldOf, lacksBody } from "./nodes.ts";
import { anyOf, C_COMMENT, DOUBLE_QUOTED, listsAfter, SINGLE_QUOTED } from "./tokens.ts";

const receiverType = (node: Node): MaybeNode => fieldOf(node, "receiver")?.descendantsOfType("type_identifier")[0];

function typeKind(node: Node) {
  const type = fieldOf(node, "type")?.type;
  return type === "struct_type" ? "struct" : type === "interface_type" ? "interface" : "type";
}

export const go: Dialect = {
  languages: ["Go"],
  lexis: { comment: C_COMMENT, string: anyOf(DOUBLE_QUOTED, SINGLE_QUOTED, /`[^`]*`?/) },
  grammar: {
    name: "go",
    skeleton: {
      opensScope: /\b(?:struct|interface)\s*$/,
      nested: /\btype +[A-Za-z_\x80-\xff]/g,
      groupsInParentheses: true,
      noise: [listsAfter(/\w\((?<=(?:\nfunc|\)) \w+\()/)],
    },
    // The fields of a variable's anonymous type.
    locals: ["var_spec"],
    definitions: {
      function_declaration: { kind: "function", isDeclaration: lacksBody },
      method_declaration: { kind: "method", container: receiverType, isDeclaration: lacksBody },
      method_elem: { kind: "method", isDeclaration: always },
      type_spec: { kind: typeKind },
      type_alias: { kind: "type" },
      field_declaration: { kind: "field", names: field("name") },
      const_spec: { kind: "constant", names: field("name") },
      var_spec: { kind: "variable", names: field("name") },
    },
  },
};
