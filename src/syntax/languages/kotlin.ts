import type { Node } from "web-tree-sitter";
import type { Dialect, MaybeNode } from "../dialect.ts";
import { childOf, childrenOf, fieldOf, ofType } from "./nodes.ts";
import {
  ARGUMENTS,
  anyOf,
  C_COMMENT,
  CHARACTER,
  dollarTemplate,
  ESCAPE,
  listsAfter,
  QUOTE_OR_LINE_END,
  regex,
} from "./tokens.ts";

const identifier = (node: MaybeNode): MaybeNode => childOf(node, "identifier");
const hasModifier = (node: Node, word: string): boolean =>
  childOf(node, "modifiers")?.children.some(({ text }) => text === word) ?? false;

/** `String` in `fun String.shout()`. */
function receiverOf(node: Node, name: Node): MaybeNode {
  const type = childrenOf(node, "user_type", "nullable_type").find(({ endIndex }) => endIndex <= name.startIndex);
  return childrenOf(ofType(type, "user_type") ?? childOf(type, "user_type"), "identifier").at(-1);
}

export const kotlin: Dialect = {
  languages: ["Kotlin", "Gradle Kotlin DSL"],
  lexis: {
    comment: anyOf(C_COMMENT, /^#![^\r\n]*/),
    commentsNest: true,
    string: CHARACTER,
    templates: [dollarTemplate(/"""/, /"{3,}/), dollarTemplate(/"/, QUOTE_OR_LINE_END, ESCAPE)],
  },
  grammar: {
    name: "kotlin",
    // A class needs no block, so the block may be that of a later function.
    skeleton: {
      opensScope: /(?<!::)\b(?:(?:class|interface|object)\s+[^\s:]|companion\s+object\b)(?![\s\S]*\bfun\s)/,
      nested: /\b(?:fun|class) +[A-Za-z_<\x80-\xff]/g,
      // After an annotation, the grammar reads `actual class Name` as an expression.
      noise: [
        regex("g")`\B@[\w.:]+${ARGUMENTS}?`,
        // Nor does it expect a line break before the primary constructor.
        /(\bclass\s+\w+(?:<[^\n]*>)?)\s+(?=(?:(?:public|protected|internal|private|actual)\s+)*constructor\b)/dg,
        listsAfter(/\((?<=\bfun [\w.]+\()/),
      ],
    },
    definitions: {
      class_declaration: {
        kind: (node) => (childOf(node, "interface") ? "interface" : hasModifier(node, "enum") ? "enum" : "class"),
      },
      object_declaration: { kind: "class" },
      type_alias: { kind: "type", names: (node) => fieldOf(node, "type") },
      enum_entry: { kind: "constant", names: identifier },
      function_declaration: {
        kind: "function",
        container: receiverOf,
        isDeclaration: (node) => !childOf(node, "function_body"),
      },
      property_declaration: {
        kind: (node) => (hasModifier(node, "const") ? "constant" : "variable"),
        names: (node) => identifier(childOf(node, "variable_declaration")),
        container: receiverOf,
      },
      class_parameter: { kind: "field", names: (node) => childOf(node, "val", "var") && identifier(node) },
    },
    locals: ["block", "lambda_literal", "function_body"],
  },
};
