import type { DefinitionRule, Dialect } from "../dialect.ts";
import { childOf, childrenOf, fieldOf, lacksBody, recordField } from "./nodes.ts";
import { anyOf, C_COMMENT, CHARACTER, DOUBLE_QUOTED, listsAfter } from "./tokens.ts";

const fields: DefinitionRule = {
  kind: (node) => (childrenOf(node, "modifier").some(({ text }) => text === "const") ? "constant" : "field"),
  names: (node) =>
    childrenOf(childOf(node, "variable_declaration"), "variable_declarator").map((one) => fieldOf(one, "name")),
};

export const csharp: Dialect = {
  languages: ["C#"],
  lexis: {
    comment: C_COMMENT,
    string: anyOf(/\${0,16}(?<fence>"{3,})[\s\S]*?(?:\k<fence>|$)/, /@"[^"]*(?:""[^"]*)*"?/, DOUBLE_QUOTED, CHARACTER),
    templates: [
      { open: /\$\$"""(?!")/, marks: /(?<hole>\{(?=\{[^{]))|(?<close>""")/g },
      { open: /\$"""(?!")/, marks: /(?<hole>\{)|(?<close>""")/g },
      { open: /\$@"|@\$"/, marks: /""|\{\{|(?<hole>\{)|(?<close>")/g },
      { open: /\$"(?!"")/, marks: /\\.|\{\{|(?<hole>\{)|(?<close>"|(?=[\r\n]))/g },
    ],
  },
  grammar: {
    name: "csharp",
    skeleton: {
      opensScope: /^(?:(?!=>)[\s\S])*?\b(?:class|struct|interface|enum|namespace|record)\s+(?!where\b)[\w@\x80-\xff]/,
      nested: /\((?<=[\w>\]?] (?<!\b(?:new|is|not|case) )[A-Z]\w*(?:<[\w, ]+>)?\()[^(){};]*\)\s*(?:\{|=>)/g,
      hasPreprocessor: true,
      noise: [listsAfter(/\((?<=[\w>\]?] [A-Z]\w*\()(?<!\b(?:record|struct|class|is|not) \w+\()/)],
    },
    definitions: {
      namespace_declaration: { kind: "namespace" },
      file_scoped_namespace_declaration: { kind: "namespace", coversRest: true },
      class_declaration: { kind: "class" },
      record_declaration: { kind: "class" },
      struct_declaration: { kind: "struct" },
      interface_declaration: { kind: "interface" },
      enum_declaration: { kind: "enum" },
      enum_member_declaration: { kind: "constant" },
      delegate_declaration: { kind: "type" },
      method_declaration: { kind: "method", isDeclaration: lacksBody },
      local_function_statement: { kind: "function" },
      constructor_declaration: { kind: "constructor" },
      property_declaration: { kind: "field" },
      event_declaration: { kind: "field" },
      field_declaration: fields,
      event_field_declaration: fields,
      parameter: { kind: "field", names: recordField },
    },
  },
};
