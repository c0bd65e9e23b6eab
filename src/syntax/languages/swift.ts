import type { Node } from "web-tree-sitter";
import type { DefinitionKind } from "../../model/definitions.ts";
import type { Dialect, MaybeNode } from "../dialect.ts";
import { allParts, always, boundNames, childOf, childrenOf, field, fieldOf, lacksBody } from "./nodes.ts";
import { C_COMMENT, listsAfter } from "./tokens.ts";

/** One type of node stands for all of these, and for an extension. */
const TYPE_KINDS: Record<string, DefinitionKind> = { class: "class", actor: "class", struct: "struct", enum: "enum" };

const keywordOf = (node: Node): string => fieldOf(node, "declaration_kind")?.type ?? "";

const extendedType = (node: Node): MaybeNode =>
  keywordOf(node) === "extension" ? childrenOf(fieldOf(node, "name"), "type_identifier").at(-1) : undefined;

const propertyNames = (node: Node): Node[] =>
  field("name")(node).flatMap((pattern) => boundNames(pattern, ["simple_identifier"], { pattern: allParts }));

export const swift: Dialect = {
  languages: ["Swift"],
  lexis: {
    comment: C_COMMENT,
    commentsNest: true,
    string: /(?<fence>#{1,16})(?:"""[\s\S]*?(?:"""\k<fence>|$)|["/][^\r\n]*?["/]\k<fence>)/,
    templates: [
      { open: /"""/, marks: /(?<hole>\\\()|\\[\s\S]|(?<close>""")/g },
      { open: /"/, marks: /(?<hole>\\\()|\\.|(?<close>"|(?=[\r\n]))/g },
    ],
  },
  grammar: {
    name: "swift",
    skeleton: {
      opensScope:
        /(?<![.`]|\bimport\s)\b(?:class|struct|enum|protocol|extension|actor)\s+(?!func\b|var\b|let\b|subscript\b|override\b|final\b|public\b|open\b|private\b)[\w`\x80-\xff]/,
      nested: /\b(?:func|class|struct|enum) +[A-Za-z_\x80-\xff]/g,
      // Each branch of a conditional is whole code.
      noise: [/^ ?#(?:if|elseif|else|endif|warning|error)\b.*/gm, listsAfter(/\((?<=\b(?:func \w+|init\??)\()/)],
    },
    definitions: {
      class_declaration: { kind: (node) => TYPE_KINDS[keywordOf(node)] },
      protocol_declaration: { kind: "interface" },
      typealias_declaration: { kind: "type" },
      associatedtype_declaration: { kind: "type", isDeclaration: always },
      enum_entry: { kind: "constant", names: field("name") },
      function_declaration: { kind: "function" },
      protocol_function_declaration: { kind: "function", isDeclaration: always },
      init_declaration: { kind: "constructor", names: (node) => childOf(node, "init"), isDeclaration: lacksBody },
      macro_declaration: { kind: "macro", names: (node) => childOf(node, "simple_identifier") },
      property_declaration: { kind: "variable", names: propertyNames },
      protocol_property_declaration: { kind: "variable", names: propertyNames, isDeclaration: always },
    },
    extensions: { class_declaration: extendedType },
    locals: ["statements"],
  },
};
