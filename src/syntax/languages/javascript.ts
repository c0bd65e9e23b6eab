import type { Node } from "web-tree-sitter";
import type { DefinitionKind } from "../../model/definitions.ts";
import type { DefinitionRule, Dialect, Grammar, MaybeNode } from "../dialect.ts";
import {
  allParts,
  always,
  boundNames,
  childOf,
  childrenOf,
  descend,
  enclosing,
  fieldOf,
  ofType,
  ways,
} from "./nodes.ts";

const FUNCTIONS = ["arrow_function", "function_expression", "generator_function"];

const TO_VALUE = ways({
  parenthesized_expression: (node) => node.lastNamedChild,
  as_expression: (node) => node.firstNamedChild,
  satisfies_expression: (node) => node.firstNamedChild,
  assignment_expression: (node) => fieldOf(node, "right"),
});

/** A name that is given a function or a class is that function or class. */
function kindOfValue(value: MaybeNode): DefinitionKind | undefined {
  const type = descend(value, TO_VALUE)?.type ?? "";
  return FUNCTIONS.includes(type) ? "function" : type === "class" ? "class" : undefined;
}

/** `require("x")`, `require("x").y` and `wrap(require("x"))` import a name. */
const isImport = (value: MaybeNode): boolean =>
  !!ofType(value, "call_expression", "member_expression", "await_expression") &&
  /^(?:await\s+import|(?:[\w$.]+\()?require)\s*\(/.test(value?.text ?? "");

const PATTERNS = {
  object_pattern: allParts,
  array_pattern: allParts,
  rest_pattern: allParts,
  pair_pattern: (node: Node) => [fieldOf(node, "value")],
  assignment_pattern: (node: Node) => [fieldOf(node, "left")],
  object_assignment_pattern: (node: Node) => [fieldOf(node, "left")],
};

const variable: DefinitionRule = {
  names: (node) => boundNames(fieldOf(node, "name"), ["identifier", "shorthand_property_identifier_pattern"], PATTERNS),
  kind: (node, _name, isLocal) => {
    const value = fieldOf(node, "value");
    const kind = kindOfValue(value);
    if (kind || isLocal || isImport(value)) return kind;
    return node.parent?.firstChild?.type === "const" ? "constant" : "variable";
  },
};

/** Of a computed key, the symbol's name: `kClose` in `[kClose]() {}`. */
function keyName(key: MaybeNode): MaybeNode {
  if (key?.type === "computed_property_name") return ofType(key.firstNamedChild, "identifier");
  return ofType(key, "property_identifier", "private_property_identifier", "string");
}

const propertyName = (field: string) => (node: Node) => keyName(fieldOf(node, field));

const member = (field: string): DefinitionRule => ({
  kind: (node) => kindOfValue(fieldOf(node, "value")) ?? "field",
  names: propertyName(field),
});

/** The name that an object literal is given. */
function nameOfObject(object: Node): MaybeNode {
  let holder = object.parent;
  while (holder && TO_VALUE.has(holder.type) && holder.type !== "assignment_expression") holder = holder.parent;
  if (holder?.type === "assignment_expression") return ownerNamed(fieldOf(holder, "left"));
  return ofType(fieldOf(holder, holder?.type === "pair" ? "key" : "name"), "identifier", "property_identifier");
}

/** `Shape` for both `geometry.Shape` and `Shape.prototype`. A module's exports have no owner. */
function ownerNamed(object: MaybeNode): MaybeNode {
  const name = object?.type === "member_expression" ? fieldOf(object, "property") : ofType(object, "identifier");
  if (name?.text === "prototype") return ownerNamed(fieldOf(object, "object"));
  return name && /^(?:exports|module|window|globalThis|global)$/.test(name.text) ? undefined : name;
}

/** The plain values of a named object at the top of a file, which often stands for an enum: `const Color = { RED: 1 }`. */
const constants: DefinitionRule = {
  kind: "field",
  isList: true,
  skipsLocals: true,
  container: nameOfObject,
  names: (node) =>
    ofType(node.parent, "variable_declarator", "as_expression", "satisfies_expression", "assignment_expression") &&
    childrenOf(node, "pair")
      .filter((pair) => !kindOfValue(fieldOf(pair, "value")))
      .map((pair) => ofType(fieldOf(pair, "key"), "property_identifier")),
};

const assignedMember = (node: Node): MaybeNode => ofType(fieldOf(node, "left"), "member_expression");

function assignedKind(node: Node, name: Node): DefinitionKind | undefined {
  const value = fieldOf(node, "right");
  if (name.text === "exports") return undefined;
  const isExport = /^(?:module\.)?exports$/.test(fieldOf(assignedMember(node), "object")?.text ?? "");
  // An export of a name, or the `void 0` with which compilers announce exports, defines nothing new.
  const isNew = isExport && !ofType(descend(value, TO_VALUE), "identifier", "unary_expression", "member_expression");
  return kindOfValue(value) ?? (isNew && !isImport(value) ? "variable" : undefined);
}

/** `Shape.prototype.area = function () {}`, `exports.limit = 10` */
const assignment: DefinitionRule = {
  names: (node) => fieldOf(assignedMember(node), "property"),
  container: (node) => ownerNamed(fieldOf(assignedMember(node), "object")),
  kind: assignedKind,
};

/** The class of an assignment such as `this.size = 0`, if its constructor makes it. */
function constructedClass(node: Node): MaybeNode {
  if (fieldOf(assignedMember(node), "object")?.type !== "this") return undefined;
  const method = enclosing(node, "method_definition", ...FUNCTIONS);
  return fieldOf(method, "name")?.text === "constructor" ? fieldOf(method?.parent?.parent, "name") : undefined;
}

/** Without types, most fields are declared nowhere else. `this.save = this.save.bind(this)` makes none. */
const untypedAssignment: DefinitionRule = {
  ...assignment,
  container: (node, name) => constructedClass(node) ?? assignment.container?.(node, name),
  kind: (node, name) =>
    assignedKind(node, name) ??
    (constructedClass(node) && !fieldOf(node, "right")?.text.startsWith(`this.${name.text}.`) ? "field" : undefined),
};

/** A function or class expression, unless it only repeats the name that it is given. */
function ownName(node: Node): MaybeNode {
  const name = fieldOf(node, "name");
  const holder = name && node.parent;
  const given = fieldOf(holder, "name") ?? fieldOf(holder, "key") ?? fieldOf(fieldOf(holder, "left"), "property");
  return given?.text === name?.text ? undefined : name;
}

const method: DefinitionRule = {
  kind: (_node, name) => (name.text === "constructor" ? "constructor" : "method"),
  names: propertyName("name"),
};

const script: Grammar = {
  name: "javascript",
  definitions: {
    function_declaration: { kind: "function" },
    generator_function_declaration: { kind: "function" },
    function_expression: { kind: "function", names: ownName },
    class_declaration: { kind: "class" },
    class: { kind: "class", names: ownName },
    method_definition: method,
    field_definition: member("property"),
    object: constants,
    pair: { kind: (node) => kindOfValue(fieldOf(node, "value")), names: propertyName("key") },
    variable_declarator: variable,
    assignment_expression: untypedAssignment,
  },
  extensions: { object: nameOfObject },
  locals: [
    ...FUNCTIONS,
    "method_definition",
    "for_statement",
    "for_in_statement",
    "if_statement",
    "while_statement",
    "try_statement",
    "switch_statement",
    "class_static_block",
  ],
  comments: ["comment", "html_comment", "hash_bang_line"],
  strings: ["string", "template_string", "regex", "jsx_text"],
  interpolations: ["template_substitution"],
};

/** `constructor(private size: number)` also defines a field. */
const parameterProperty: DefinitionRule = {
  kind: "field",
  names: (node) =>
    childOf(node, "accessibility_modifier", "readonly") && ofType(fieldOf(node, "pattern"), "identifier"),
  container: (node) => fieldOf(node.parent?.parent?.parent?.parent, "name"),
};

const typed: Grammar = {
  ...script,
  name: "typescript",
  definitions: {
    ...script.definitions,
    assignment_expression: assignment,
    abstract_class_declaration: { kind: "class" },
    interface_declaration: { kind: "interface" },
    type_alias_declaration: { kind: "type" },
    enum_declaration: { kind: "enum" },
    enum_body: {
      kind: "constant",
      isList: true,
      names: (node) =>
        node.namedChildren.map((one) => ofType(fieldOf(one, "name") ?? one, "property_identifier", "string")),
    },
    internal_module: { kind: "namespace" },
    module: { kind: "namespace" },
    function_signature: { kind: "function", isDeclaration: always },
    method_signature: { ...method, isDeclaration: always },
    abstract_method_signature: { ...method, isDeclaration: always },
    public_field_definition: member("name"),
    property_signature: { kind: "field", names: propertyName("name") },
    required_parameter: parameterProperty,
    optional_parameter: parameterProperty,
  },
  // The members of a type that annotates something are nobody's fields.
  locals: [...(script.locals ?? []), "type_annotation", "type_arguments", "type_parameters", "as_expression"],
  strings: [...(script.strings ?? []), "template_literal_type"],
  interpolations: [...(script.interpolations ?? []), "template_type"],
};

const nameCharacters = { anywhere: "$" };

export const javascript: Dialect = { languages: ["JavaScript"], nameCharacters, grammar: script };
export const typescript: Dialect = { languages: ["TypeScript"], nameCharacters, grammar: typed };
export const tsx: Dialect = { languages: ["TSX"], nameCharacters, grammar: { ...typed, name: "tsx" } };
