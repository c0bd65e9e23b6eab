import type { Node } from "web-tree-sitter";
import type { Dialect } from "../dialect.ts";
import { always, descend, fieldOf, lacksBody, ofType, ways } from "./nodes.ts";
import { anyOf, C_COMMENT, CHARACTER, listsAfter } from "./tokens.ts";

const toType = (node: Node) => fieldOf(node, "type");

const TO_TYPE_NAME = ways({
  generic_type: toType,
  reference_type: toType,
  pointer_type: toType,
  dynamic_type: (node) => fieldOf(node, "trait"),
  array_type: (node) => fieldOf(node, "element"),
  scoped_type_identifier: (node) => fieldOf(node, "name"),
});

export const rust: Dialect = {
  languages: ["Rust"],
  lexis: {
    comment: C_COMMENT,
    commentsNest: true,
    string: anyOf(/\b[bc]?r(?<fence>#{0,255})"[\s\S]*?(?:"\k<fence>|$)/, /"[^"\\]*(?:\\[\s\S][^"\\]*)*"?/, CHARACTER),
  },
  patterns: [
    // Only in `bitflags!` has a constant no type.
    { kind: "constant", pattern: /\b(?<!\*)const (\w+)(?= =)/g },
    { kind: "variable", pattern: /\bthread_local!\(\s*(?:pub\S* )?static (\w+)/g },
  ],
  grammar: {
    name: "rust",
    skeleton: {
      // A lone capitalised word is a variant with fields. The `cfg_*!` macros and their like wrap ordinary items.
      opensScope:
        /^(?![\s\S]*\b(?:fn\s+[^\s(]|macro_rules\b))[\s\S]*\b(?:struct|enum|union|trait|impl|mod|extern)\s*[^\s(:.]|(?:^|[,\]])\s*[A-Z]\w*\s*$|\b(?:cfg_\w+|lazy_static|thread_local|pin_project|bitflags)!\s*$/,
      nested: /\b(?:fn|struct|enum|trait|macro_rules!) +[A-Za-z_\x80-\xff]/g,
      noise: [
        /\b(?:\w+::)*(?:cfg_\w+|lazy_static|thread_local|pin_project|bitflags|proptest)!(?=\s*\{)/g,
        // What `cfg_if!` and `bitflags!` have that is no Rust.
        /(\bif\s+)#\[(cfg)[^\]]*\]/dg,
        /(\bstruct \w+): \w+(?=\s*\{)|\b(?<!\*)const \w+ =[^;]*;/dg,
        listsAfter(/\((?<=\bfn \w+\()/),
      ],
    },
    definitions: {
      mod_item: { kind: "namespace", isDeclaration: lacksBody },
      struct_item: { kind: "struct" },
      union_item: { kind: "struct" },
      enum_item: { kind: "enum" },
      enum_variant: { kind: "constant" },
      trait_item: { kind: "interface" },
      type_item: { kind: "type" },
      associated_type: { kind: "type", isDeclaration: always },
      function_item: { kind: "function" },
      function_signature_item: { kind: "function", isDeclaration: always },
      macro_definition: { kind: "macro" },
      const_item: { kind: "constant" },
      static_item: { kind: "variable" },
      field_declaration: { kind: "field" },
    },
    extensions: {
      impl_item: (node) => ofType(descend(toType(node), TO_TYPE_NAME), "type_identifier", "primitive_type"),
    },
  },
};
