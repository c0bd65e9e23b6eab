import type { Node } from "web-tree-sitter";
import type { DefinitionKind } from "../../model/definitions.ts";
import type { DefinitionRule, Dialect, Grammar, LinePattern, MaybeNode } from "../dialect.ts";
import { MACRO_DEFINITIONS, MACRO_NOISE } from "./c-macros.ts";
import { childOf, childrenOf, descend, field, fieldOf, ofType, ways } from "./nodes.ts";
import { anyOf, BLOCK_COMMENT, DOUBLE_QUOTED, NAME, REST_OF_LINE, regex } from "./tokens.ts";

const inner = (node: Node): MaybeNode => fieldOf(node, "declarator") ?? node.lastNamedChild;
const toName = (node: Node): MaybeNode => fieldOf(node, "name");

const DECLARATORS = {
  init_declarator: inner,
  pointer_declarator: inner,
  reference_declarator: inner,
  array_declarator: inner,
  function_declarator: inner,
  parenthesized_declarator: inner,
  attributed_declarator: (node: Node) => node.firstNamedChild,
};
const TO_DECLARED = ways(DECLARATORS);
const TO_NAME = ways({
  ...DECLARATORS,
  qualified_identifier: toName,
  template_function: toName,
  template_method: toName,
  template_type: toName,
});

const nameIn = (node: MaybeNode): MaybeNode =>
  ofType(
    descend(node, TO_NAME),
    "identifier",
    "field_identifier",
    "type_identifier",
    "primitive_type",
    "namespace_identifier",
    "destructor_name",
    "operator_name",
  );

const declarators = field("declarator");
const declaredNames = (node: Node): MaybeNode[] => declarators(node).map(nameIn);
const declaratorOf = (node: Node, name: Node): MaybeNode =>
  declarators(node).find((one) => one.endIndex >= name.endIndex);

/** `B` in `A::B::name`. */
function qualifierOf(node: Node, name: Node): MaybeNode {
  let qualifier: MaybeNode;
  let part = descend(declaratorOf(node, name), TO_DECLARED);
  for (; part?.type === "qualified_identifier"; part = toName(part)) qualifier = fieldOf(part, "scope");
  return nameIn(qualifier);
}

/** The declarator nearest to the name decides: `*f()` is a function, and `(*f)()` a pointer. */
function declaredKind(node: Node, name: Node): DefinitionKind {
  let nearest = "";
  for (let part = declaratorOf(node, name); part; ) {
    const { type } = part;
    if (!TO_DECLARED.has(type)) break;
    if (type !== "parenthesized_declarator" && type !== "attributed_declarator") nearest = type;
    part = TO_DECLARED.get(type)?.(part);
  }
  return nearest === "function_declarator" ? "function" : "variable";
}

const isExtern = (node: Node): boolean =>
  childrenOf(node, "storage_class_specifier").some(({ text }) => text === "extern");

const declaration: DefinitionRule = {
  kind: declaredKind,
  names: declaredNames,
  container: qualifierOf,
  isDeclaration: (node, kind) => kind === "function" || (node.type === "declaration" && isExtern(node)),
};

/** Without a body, `struct foo` only uses or announces the type. */
const withBody = (kind: DefinitionKind): DefinitionRule => ({
  kind,
  names: (node) => fieldOf(node, "body") && nameIn(toName(node)),
});

const grammar: Grammar = {
  name: "cpp",
  skeleton: {
    opensScope:
      /\b(?:struct|union|enum|class|namespace)\b(?:\s*\w+\s*\([^{}]*?\)(?=\s*(?:\w+\s*)?(?:$|:|final\b)))?(?:[^=()]|<[^{};]*>)*$|\bnamespace\s[^=;]*$|\bextern\s*" *"\s*$/,
    hasPreprocessor: true,
    noise: MACRO_NOISE,
  },
  definitions: {
    function_definition: {
      kind: "function",
      names: declaredNames,
      container: qualifierOf,
      isDeclaration: (node) => !fieldOf(node, "body") && !childOf(node, "default_method_clause", "try_statement"),
    },
    declaration,
    field_declaration: declaration,
    type_definition: { kind: "type", names: declaredNames },
    alias_declaration: { kind: "type" },
    concept_definition: { kind: "interface" },
    struct_specifier: withBody("struct"),
    union_specifier: withBody("struct"),
    class_specifier: withBody("class"),
    enum_specifier: withBody("enum"),
    enumerator: { kind: "constant" },
    namespace_definition: {
      kind: "namespace",
      names: (node) => toName(node)?.descendantsOfType("namespace_identifier"),
    },
    namespace_alias_definition: { kind: "namespace" },
  },
};

export const DEFINE: LinePattern = {
  kind: "macro",
  pattern: regex("g")`#[ \t]*define(?:[ \t]|\\\r?\n)+(${NAME})`,
  rest: REST_OF_LINE,
};

export const cpp: Dialect = {
  languages: ["C++", "Cuda"],
  lexis: {
    comment: anyOf(/\/\/[^\r\n]*(?:(?<=\\)\r?\n[^\r\n]*)*/, BLOCK_COMMENT),
    string: anyOf(
      /R"(?<=\b(?:u8|[uUL])?R")(?<fence>[^\s()\\]{0,16})\([\s\S]*?(?:\)\k<fence>"|$)/,
      DOUBLE_QUOTED,
      // Neither the separator in 1'000 nor an apostrophe in the prose of an #error.
      /'(?<=(?:\W|^|\b(?:u8|[uUL]))')(?:[^'\\\r\n]|\\.){1,16}'/,
    ),
  },
  patterns: [DEFINE, ...MACRO_DEFINITIONS],
  grammar,
};

/** Signs of C++ in code without its comments and strings. */
export const SHOWS_CPP = anyOf(
  /\w::[\w~]|\b(?:template|(?:static|dynamic|const|reinterpret)_cast)\s*<|\busing\s+(?:\w+\s*=|namespace\b)/,
  /\b(?:class|namespace)\s+\w+\s*\{|\b(?:class|struct)\s+\w+\s*(?::\s*[A-Za-z_]|final\b)|\bnamespace\s*\{|\benum\s+class\b/,
  /\b(?:public|private|protected)\s*:\s*[A-Za-z_~]|\bvirtual\s+[A-Za-z_~]|\)\s*(?:const\s*[{;]|noexcept\b|override\b)/,
  /\boperator\s*(?:\(\)|\[\]|[-+*/<>=!]{2}|<)\s*\([^()]*&|\bconst\s+\w+\s*&/,
);

/** C++ would refuse C's variables named `new` or `class`, so a header is read as C++ only if its code shows it. */
export const c: Dialect = {
  ...cpp,
  languages: ["C"],
  grammar: { ...grammar, name: "c", variant: { name: "cpp", when: SHOWS_CPP } },
};
