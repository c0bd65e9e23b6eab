import type { Node } from "web-tree-sitter";
import type { Dialect, MaybeNode } from "../dialect.ts";
import { childOf, fieldOf, lacksBody } from "./nodes.ts";

/** Without its `$`, as it is written where it is used: `$this->name`. */
const propertyName = (node: Node): MaybeNode => fieldOf(node, "name")?.descendantsOfType("name")[0];

/** `define("LIMIT", 10)` */
const definedConstant = (node: Node): MaybeNode =>
  fieldOf(node, "function")?.text === "define"
    ? childOf(fieldOf(node, "arguments")?.firstNamedChild, "string", "encapsed_string")
    : undefined;

export const php: Dialect = {
  languages: ["PHP"],
  grammar: {
    name: "php",
    definitions: {
      namespace_definition: { kind: "namespace", coversRest: true },
      class_declaration: { kind: "class" },
      interface_declaration: { kind: "interface" },
      trait_declaration: { kind: "module" },
      enum_declaration: { kind: "enum" },
      enum_case: { kind: "constant" },
      function_definition: { kind: "function" },
      method_declaration: {
        kind: (_node, name) => (name.text === "__construct" ? "constructor" : "method"),
        isDeclaration: lacksBody,
      },
      const_element: { kind: "constant", names: (node) => childOf(node, "name") },
      function_call_expression: { kind: "constant", names: definedConstant },
      property_element: { kind: "field", names: propertyName },
      property_promotion_parameter: {
        kind: "field",
        names: propertyName,
        container: (node) => fieldOf(node.parent?.parent?.parent?.parent, "name"),
      },
    },
    comments: ["comment"],
    strings: ["string", "encapsed_string", "heredoc", "nowdoc", "shell_command_expression", "text"],
    interpolations: ["variable_name", "member_access_expression", "member_call_expression", "subscript_expression"],
  },
};
