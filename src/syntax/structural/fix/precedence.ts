// Where a grammar groups code otherwise than its language does, or takes what the language refuses.

import type { Node } from "web-tree-sitter";
import { depthChangeOf, lex } from "../../lexer.ts";
import { PYTHON_LEXIS } from "../languages.ts";
import { KOTLIN_RANKS, type Ranks, SCALA_RANKS, SWIFT_RANKS } from "./operator-ranks.ts";
import type { TextSpan } from "./template.ts";

/** Whether a node needs parentheses although the grammar reads it as one. `origin` is the node that it was before the edit. */
export type Misreading = (node: Node, parent: Node, origin: Node) => boolean;

export interface Precedence {
  readonly misreadings: readonly Misreading[];
  /** Set if the grammar cannot be trusted with operators at all. */
  readonly ranks?: Ranks;
  /** Whether a part of a node is one operand, although the grammar has no node for it. */
  holdsAsOne?(node: Node, part: TextSpan): boolean;
  /** Whether parentheses that the grammar takes for something else only group. */
  isGroup?(node: Node): boolean;
  /** The pair of tokens that makes one statement of several. */
  readonly braces?: readonly [string, string];
  /** A block in those braces may also stand for a value. */
  readonly hasBlockValues?: boolean;
  /** `a, b` is one value. */
  readonly hasCommaValues?: boolean;
  /** `(a,)` is a tuple, and `(a)` is none. */
  readonly hasTuples?: boolean;
  /** A line that starts with such a character goes on with the statement before, if that `isOpenEnded`. */
  readonly continuesLine?: RegExp;
  isOpenEnded?(statement: Node): boolean;
}

/** The operator of an infix expression, or else "". */
export function operatorOf(node: Node): string {
  const operator = node.childForFieldName("operator") ?? (node.childCount === 3 ? node.child(1) : null);
  const isInfix = operator && operator.startIndex > node.startIndex && operator.endIndex < node.endIndex;
  return isInfix && operator.childCount === 0 ? operator.text : "";
}

const isFirst = (node: Node, parent: Node): boolean => node.startIndex === parent.startIndex;
const isLast = (node: Node, parent: Node): boolean => node.endIndex === parent.endIndex;
const isAtEdge = (node: Node, parent: Node): boolean => isFirst(node, parent) || isLast(node, parent);
const anywhere = (): boolean => true;
const oneOf = (words: string): ((word: string) => boolean) => Set.prototype.has.bind(new Set(words.split(" ")));

/** A node of the first kinds cannot be an operand of one of the second. */
function under(kinds: string, parents: string, isThere = isAtEdge): Misreading {
  const [isKind, isParent] = [oneOf(kinds), oneOf(parents)];
  return (node, parent) => isKind(node.type) && isParent(parent.type) && isThere(node, parent);
}

/** An expression with one of the first operators cannot be an operand of one of the second. */
function mixes(inner: string, outer = inner): Misreading {
  const [isInner, isOuter] = [oneOf(inner), oneOf(outer)];
  return (node, parent) => isInner(operatorOf(node)) && isOuter(operatorOf(parent));
}

/** A node of these kinds cannot stand before these operators. */
function before(kinds: string, operators: string): Misreading {
  const [isKind, isOperator] = [oneOf(kinds), oneOf(operators)];
  return (node, parent) => isKind(node.type) && isFirst(node, parent) && isOperator(operatorOf(parent));
}

/** The node and those that it starts with, or ends with. */
function edgeOf(node: Node, side: "firstChild" | "lastChild"): Node[] {
  const nodes: Node[] = [];
  for (let inner: Node | null = node; inner; inner = inner[side]) nodes.push(inner);
  return nodes;
}

function isBetweenBrackets(node: Node, parent: Node): boolean {
  const closing = parent.lastChild;
  return !!closing && !isFirst(node, parent) && closing.id !== node.id && /^[)\]}]$/.test(closing.type);
}

/** The ancestors of a node up to the first that has it in brackets, each with its child on the way. */
function* outward(node: Node): Generator<[child: Node, parent: Node]> {
  for (let child = node, parent = node.parent; parent && !isBetweenBrackets(child, parent); parent = parent.parent) {
    yield [child, parent];
    child = parent;
  }
}

/** Whether a line may end beside a node, as it is within a list or parentheses of its own statement. */
export function isInBrackets(node: Node): boolean {
  const top = [...outward(node)].at(-1)?.[1] ?? node;
  return !!top.parent && !/block$|_body$|^compound_statement$|^declaration_list$/.test(top.parent.type);
}

/** In the head of an `if` or a loop, a literal's brace would open the body. */
function literalInHead(isLiteral: (node: Node) => boolean, heads: string): Misreading {
  const isHead = oneOf(heads);
  const isBare = (node: Node): boolean =>
    isLiteral(node) || node.namedChildren.some((child) => !isBetweenBrackets(child, node) && isBare(child));
  return (node) => {
    for (const [child, parent] of outward(node))
      if (isHead(parent.type)) return !/block|else|if_/.test(child.type) && isBare(node);
    return false;
  };
}

/** The node starts a statement, an arrow function's body or the like, which `isStart` tells by its parent. */
function starts(node: Node, isStart: (child: Node, parent: Node) => boolean): boolean {
  for (const [child, parent] of outward(node)) {
    if (isStart(child, parent)) return true;
    if (!isFirst(child, parent)) break;
  }
  return false;
}

/** Whether no blank parts an operand from its operator. */
const touchesOperator = ({ previousSibling, nextSibling, startIndex, endIndex }: Node): boolean =>
  previousSibling?.endIndex === startIndex || nextSibling?.startIndex === endIndex;

/** An operator and the first character of its operand would be read as one of these tokens. */
function fuses(tokens: string): Misreading {
  const isToken = oneOf(tokens);
  return (node) => {
    const operator = node.previousSibling;
    return (
      operator?.endIndex === node.startIndex && isToken(operator.type + edgeOf(node, "firstChild").at(-1)?.text[0])
    );
  };
}

/** `await` is also a name, so the grammar may read `await (a + b)` as a call. */
const isAwaited = ({ previousSibling }: Node): boolean =>
  previousSibling?.type === "identifier" && previousSibling.text === "await";

const BRACES = ["{ ", " }"] as const;

const SCRIPT_OPERATORS =
  "binary_expression unary_expression await_expression update_expression as_expression satisfies_expression type_assertion";
const SCRIPT_SUFFIXES = "member_expression subscript_expression call_expression non_null_expression";
const SCRIPT_LOOSE = "arrow_function yield_expression assignment_expression augmented_assignment_expression";
const isScriptSuffix = oneOf(SCRIPT_SUFFIXES);

function isOptionalChain(node: Node): boolean {
  for (let link: Node | null = node; link && isScriptSuffix(link.type); link = link.firstChild)
    if (link.child(1)?.text === "?.") return true;
  return false;
}

const script: Precedence = {
  isGroup: isAwaited,
  braces: BRACES,
  hasCommaValues: true,
  continuesLine: /[([`+\-/<]/,
  isOpenEnded: (statement) =>
    statement.isNamed &&
    !edgeOf(statement, "lastChild").some(
      (node) =>
        node.type === ";" ||
        (/_block$|_body$/.test(node.type) && /(?:_statement|_declaration|_clause)$/.test(node.parent?.type ?? "")),
    ),
  misreadings: [
    mixes("??", "|| &&"),
    mixes("|| &&", "??"),
    (node, parent) =>
      isLast(node, parent) && operatorOf(node) === "<" && /^(?:<|in|instanceof)$/.test(operatorOf(parent)),
    before("unary_expression await_expression type_assertion", "**"),
    under(SCRIPT_LOOSE, SCRIPT_OPERATORS),
    under(SCRIPT_LOOSE, `ternary_expression ${SCRIPT_SUFFIXES}`, isFirst),
    under(SCRIPT_OPERATORS, SCRIPT_SUFFIXES, isFirst),
    under(
      `${SCRIPT_OPERATORS} ${SCRIPT_LOOSE} ternary_expression`,
      "class_heritage extends_clause new_expression",
      anywhere,
    ),
    under("sequence_expression", "for_in_statement", anywhere),
    (node, parent) => /^(?:as|satisfies)_/.test(parent.type) && /^(?:[&|^?]+|[=!]==?)$/.test(operatorOf(node)),
    (node) =>
      operatorOf(node) === "in" &&
      starts(
        node,
        (child, parent) =>
          parent.type === "variable_declarator" &&
          isLast(child, parent) &&
          parent.parent?.parent?.type === "for_statement",
      ),
    (node, parent) =>
      isOptionalChain(node) &&
      (parent.type === "new_expression" ||
        (isScriptSuffix(parent.type) && isFirst(node, parent) && parent.child(1)?.text !== "?.")),
    (node, parent) =>
      parent.type === "new_expression" && edgeOf(node, "firstChild").some(({ type }) => type === "call_expression"),
    (node, parent) =>
      node.type === "new_expression" &&
      node.lastChild?.type !== "arguments" &&
      isScriptSuffix(parent.type) &&
      isFirst(node, parent),
    (node, _, origin) =>
      origin.type !== "statement_block" &&
      edgeOf(node, "firstChild").some(({ type }) => type === "{") &&
      !/;|^\{\s*(?:return|throw|if|const|let)\b/.test(node.type === "statement_block" ? node.text : "") &&
      starts(
        node,
        (child, parent) =>
          parent.type === "expression_statement" || (parent.type === "arrow_function" && isLast(child, parent)),
      ),
    (node) =>
      edgeOf(node, "firstChild").some(({ type }) => /^(?:function_expression|generator_function|class)$/.test(type)) &&
      starts(
        node,
        (child, parent) =>
          parent.type === "expression_statement" ||
          (parent.type === "export_statement" && !/function|^class$/.test(child.type)),
      ),
  ],
};

/** The grammar lets a line end wherever the statement cannot. */
function breaksLine(node: Node): boolean {
  if (node.startPosition.row === node.endPosition.row || /statement$|definition$|^block$|_clause$/.test(node.type))
    return false;
  let depth = 0;
  const code = lex(Buffer.from(node.text), PYTHON_LEXIS).toString("latin1");
  for (const [mark] of code.matchAll(/\\\r?\n|[\n()[\]{}]/g)) {
    if (mark === "\n" && depth === 0) return !isInBrackets(node);
    depth += depthChangeOf(mark);
  }
  return false;
}

const PYTHON_TIGHT = "binary_operator unary_operator comparison_operator await";
const PYTHON_SUFFIXES = "attribute subscript call";

const python: Precedence = {
  hasCommaValues: true,
  hasTuples: true,
  holdsAsOne(node, { from, to }) {
    const { type, startIndex, endIndex } = node;
    if (startIndex !== from - 1) return false;
    // The grammar reads `[*a.b]` as `[(*a).b]`.
    if (endIndex === to) return /^(?:attribute|call|subscript|binary_operator)$/.test(type) && node.text[0] === "*";
    return endIndex === to + 1 && /^(?:tuple|generator_expression)$/.test(type);
  },
  misreadings: [
    breaksLine,
    under("lambda conditional_expression", `${PYTHON_TIGHT} boolean_operator not_operator`),
    under("lambda conditional_expression", "conditional_expression", (node, parent) => !isLast(node, parent)),
    under("lambda conditional_expression", "for_in_clause if_clause"),
    under("not_operator boolean_operator", PYTHON_TIGHT),
    under("binary_operator unary_operator await", "await"),
    under("await unary_operator", PYTHON_SUFFIXES, isFirst),
    (node, parent) =>
      node.type === "named_expression" &&
      !/^(?:parenthesized_expression|argument_list|if_statement|elif_clause|while_statement|list|tuple|set|subscript)$/.test(
        parent.type,
      ),
    (node, parent) =>
      node.type === "yield" &&
      !/^(?:parenthesized_expression|expression_statement|assignment|augmented_assignment|block|module)$/.test(
        parent.type,
      ),
    under("lambda", "interpolation", anywhere),
    under("list_splat", `${PYTHON_TIGHT} ${PYTHON_SUFFIXES} boolean_operator not_operator conditional_expression`),
    under("expression_list", "raise_statement"),
    under(
      "not_operator boolean_operator comparison_operator conditional_expression lambda",
      "list_splat dictionary_splat",
      (_, parent) => parent.parent?.type !== "argument_list",
    ),
    mixes("^", "&"),
  ],
};

const PHP_SUFFIXES =
  "member_access_expression member_call_expression nullsafe_member_access_expression nullsafe_member_call_expression scoped_call_expression scoped_property_access_expression class_constant_access_expression subscript_expression function_call_expression";

const php: Precedence = {
  braces: BRACES,
  misreadings: [
    mixes("== != <> === !== <=>"),
    mixes("< > <= >="),
    // PHP 7 reads `a . b + c` as `(a . b) + c`.
    (node, parent) => isLast(node, parent) && operatorOf(parent) === "." && /^[-+]$/.test(operatorOf(node)),
    // Where `->` cannot follow, the grammar takes its dash for a minus.
    (node, parent) =>
      isFirst(node, parent) && node.nextSibling?.type === "-" && !!node.nextSibling.nextSibling?.isError,
    under(
      "conditional_expression",
      "conditional_expression",
      (node, parent) => isAtEdge(node, parent) && [node, parent].some((one) => one.childForFieldName("body")),
    ),
    before("unary_op_expression cast_expression error_suppression_expression", "**"),
    (node, parent) => parent.type === "print_intrinsic" && /^(?:and|or|xor)$/i.test(operatorOf(node)),
    under(
      "object_creation_expression anonymous_function match_expression update_expression integer float",
      PHP_SUFFIXES,
      isFirst,
    ),
    (node, parent) => /^(?:integer|float)$/.test(node.type) && operatorOf(parent) === "." && touchesOperator(node),
  ],
};

const isRustBlock = oneOf("if_expression match_expression loop_expression unsafe_block block");

/** A statement that starts with a block ends with it, unless a dot or `?` follows. */
function endsStatementEarly(node: Node, parent: Node): boolean {
  const block = edgeOf(node, "firstChild").find(({ type }) => isRustBlock(type));
  const isStatement = (child: Node, outer: Node): boolean => isFirst(child, outer) && outer.parent?.type === "block";
  if (!block || !(parent.type === "block" || starts(node, isStatement))) return false;
  const next = block.nextSibling ?? block.parent?.nextSibling;
  return next?.startPosition.row === block.endPosition.row && /^(?:[-+*/%&|^<>=!([]|as\b)/.test(next.text);
}

const RUST_ASSIGNMENTS = "assignment_expression compound_assignment_expr";

const rust: Precedence = {
  braces: BRACES,
  hasBlockValues: true,
  hasTuples: true,
  misreadings: [
    mixes("== != < > <= >="),
    under("range_expression", "range_expression"),
    (node, parent) =>
      edgeOf(node, "lastChild").some(({ type }) => type === "type_cast_expression") &&
      isFirst(node, parent) &&
      /^<<?$/.test(operatorOf(parent)),
    // `a.b()` calls a method, and not the field.
    (node, parent, origin) =>
      node.type === "field_expression" && parent.type === "call_expression" && !/identifier$/.test(origin.type),
    under(
      "type_cast_expression range_expression",
      "field_expression try_expression await_expression index_expression call_expression",
      isFirst,
    ),
    under("await_expression", "call_expression", isFirst),
    under("break_expression", "binary_expression range_expression index_expression call_expression", isFirst),
    under(`${RUST_ASSIGNMENTS} return_expression range_expression`, RUST_ASSIGNMENTS, isFirst),
    under("range_expression", "binary_expression type_cast_expression", isFirst),
    under(`${RUST_ASSIGNMENTS} range_expression`, "let_condition"),
    (node, parent) => parent.type === "let_condition" && operatorOf(node) === "||",
    (node, parent) =>
      parent.type === "let_declaration" &&
      node.nextSibling?.type === "else" &&
      (node.text.endsWith("}") || /^(?:&&|\|\|)$/.test(operatorOf(node))),
    endsStatementEarly,
    literalInHead(
      ({ type }) => type === "struct_expression",
      "if_expression while_expression match_expression for_expression",
    ),
  ],
};

const go: Precedence = {
  braces: BRACES,
  misreadings: [
    fuses("-- ++ && &^ /* <-"),
    literalInHead(
      (node) =>
        node.type === "composite_literal" &&
        /^(?:type_identifier|qualified_type|generic_type)$/.test(node.firstChild?.type ?? ""),
      "if_statement for_statement expression_switch_statement type_switch_statement",
    ),
  ],
};

const isRubyOperand = oneOf(
  "binary unary range conditional argument_list array pair splat_argument hash_splat_argument block_argument",
);
const isWordOperator = (node: Node): boolean => /^(?:and|or)$/.test(operatorOf(node));

/** A call whose arguments have no parentheses, and so take in all that follows. */
function isCommand(node: Node): boolean {
  const list = /^(?:call|yield)$/.test(node.type)
    ? node.children.find(({ type }) => type === "argument_list")
    : undefined;
  return !!list && list.firstChild?.type !== "(";
}

const ruby: Precedence = {
  misreadings: [
    mixes("== != === =~ !~ <=>"),
    under("range", "range"),
    under("test_pattern match_pattern", "assignment operator_assignment"),
    under("test_pattern match_pattern", "case case_match", anywhere),
    // Where no modifier can stand, the grammar takes `rescue` for the name of a method.
    (node) => isCommand(node) && node.descendantsOfType("identifier").some(({ text }) => text === "rescue"),
    (node, parent) =>
      node.type === "range" && !node.lastChild?.isNamed && !isLast(node, parent) && parent.type === "binary",
    (node, parent) =>
      (isWordOperator(node) ||
        node.firstChild?.type === "not" ||
        /^(?:test_pattern|match_pattern|\w+_modifier)$/.test(node.type)) &&
      isRubyOperand(parent.type) &&
      !isWordOperator(parent),
    (node, parent) =>
      isCommand(node) &&
      isRubyOperand(parent.type) &&
      !isWordOperator(parent) &&
      !(parent.type === "argument_list" && parent.namedChildCount === 1),
    // After a method's name, a brace opens a block.
    (node) =>
      node.text[0] === "{" &&
      starts(node, (child, parent) => parent.type === "argument_list" && isFirst(child, parent)),
  ],
};

const C_PREFIXES =
  "unary_expression prefix_unary_expression pointer_expression cast_expression sizeof_expression await_expression";
const C_SUFFIXES =
  "field_expression subscript_expression call_expression field_access method_invocation array_access method_reference member_access_expression element_access_expression invocation_expression conditional_access_expression";

/** Also for C# and Java, whose grammars descend from C's. */
const c: Precedence = {
  braces: BRACES,
  // The grammar does not know which names are types, and so reads the cast `(size_t)(a + b)` as a call.
  isGroup: (node) =>
    node.type === "argument_list" && (node.previousSibling?.type === "parenthesized_expression" || isAwaited(node)),
  holdsAsOne: ({ type, startIndex, endIndex }, { from, to }) =>
    type === "number_literal" && startIndex === from - 1 && endIndex === to,
  misreadings: [
    fuses("-- ++ && /*"),
    under("assignment_expression", "conditional_expression ternary_expression"),
    under("conditional_access_expression", "member_access_expression element_access_expression", isFirst),
    under("assignment_expression", `${C_PREFIXES} binary_expression update_expression`),
    under(`${C_PREFIXES} switch_expression as_expression is_expression is_pattern_expression`, C_SUFFIXES, isFirst),
  ],
};

const PRECEDENCES: Readonly<Record<string, Precedence>> = {
  bash: { braces: ["{ ", "; }"], misreadings: [] },
  c: { ...c, hasCommaValues: true },
  cpp: { ...c, hasCommaValues: true },
  csharp: c,
  go,
  java: c,
  javascript: script,
  kotlin: { ranks: KOTLIN_RANKS, braces: BRACES, hasBlockValues: true, misreadings: [] },
  php_only: php,
  python,
  ruby,
  rust,
  scala: { ranks: SCALA_RANKS, braces: BRACES, hasBlockValues: true, misreadings: [] },
  swift: { ranks: SWIFT_RANKS, misreadings: [] },
  tsx: script,
  typescript: script,
};

export const precedenceOf = (grammar: string): Precedence => PRECEDENCES[grammar];
