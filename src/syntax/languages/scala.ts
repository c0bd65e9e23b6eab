import type { Node } from "web-tree-sitter";
import type { DefinitionRule, Dialect } from "../dialect.ts";
import { allParts, always, boundNames, childOf, field, fieldOf } from "./nodes.ts";

const PATTERNS = { identifiers: allParts, tuple_pattern: allParts };

const value: DefinitionRule = {
  kind: "variable",
  names: (node) => boundNames(fieldOf(node, "pattern"), ["identifier"], PATTERNS),
};
const abstractValue: DefinitionRule = { kind: "variable", names: field("name"), isDeclaration: always };

const isField = (parameter: Node): boolean =>
  Boolean(childOf(parameter, "val", "var") ?? childOf(parameter.parent?.parent, "case"));

export const scala: Dialect = {
  languages: ["Scala"],
  grammar: {
    name: "scala",
    definitions: {
      class_definition: { kind: "class" },
      object_definition: { kind: "module" },
      package_object: { kind: "module" },
      trait_definition: { kind: "interface" },
      enum_definition: { kind: "enum" },
      simple_enum_case: { kind: "constant" },
      full_enum_case: { kind: "class" },
      type_definition: { kind: "type", isDeclaration: (node) => !fieldOf(node, "type") },
      function_definition: { kind: (_node, name) => (name.text === "this" ? "constructor" : "function") },
      function_declaration: { kind: "function", isDeclaration: always },
      given_definition: { kind: "variable" },
      val_definition: value,
      var_definition: value,
      val_declaration: abstractValue,
      var_declaration: abstractValue,
      class_parameter: { kind: "field", names: (node) => (isField(node) ? fieldOf(node, "name") : undefined) },
    },
    locals: ["block", "indented_block", "lambda_expression", "case_block"],
    comments: ["comment", "block_comment"],
    strings: ["string", "interpolated_string", "character_literal"],
    interpolations: ["interpolation"],
  },
};
