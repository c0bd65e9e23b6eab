/** A pattern, or the part of a rule that follows its `language`. */
export interface StructuralCase {
  readonly pattern?: string;
  readonly rule?: string;
  /** It has no word, so the index cannot narrow it. */
  readonly isWordless?: boolean;
}

const patterns = (...sources: string[]): StructuralCase[] => sources.map((pattern) => ({ pattern }));
const rules = (...sources: string[]): StructuralCase[] => sources.map((rule) => ({ rule }));
const wordless = (pattern: string): StructuralCase => ({ pattern, isWordless: true });

/** By the extension of a language's files, which both programs also take as its name. */
export const STRUCTURAL_CASES: Readonly<Record<string, readonly StructuralCase[]>> = {
  c: [
    ...patterns(
      "$X = kmalloc($A, GFP_ATOMIC)",
      "$X = kzalloc(sizeof(*$X), GFP_NOFS)",
      "return ERR_PTR(-EOVERFLOW);",
      "if (!$X) return -ENOBUFS;",
    ),
    ...rules("rule: { pattern: { context: 'void f() { strncpy($A, $B, sizeof($A)); }', selector: call_expression } }"),
    wordless("$A == $A"),
  ],
  go: [
    ...patterns(
      "strings.Replace($S, $A, $B, -1)",
      "defer $M.RUnlock()",
      "errors.Is($E, io.EOF)",
      "$C, $F := context.WithTimeout($$$ARGS)",
      "if $E != nil { panic($E) }",
    ),
    ...rules(
      "rule: { pattern: defer $F.Close(), inside: { kind: for_statement, stopBy: end } }",
      "rule: { pattern: 'sort.Slice($S, $LESS)' }\nconstraints: { LESS: { kind: func_literal } }",
    ),
    wordless("$A == $A"),
  ],
  java: [
    ...patterns("Objects.requireNonNull($A)", "throw new JsonParseException($$$A);", "$A.equals($B)"),
    ...rules("rule: { kind: catch_clause, not: { has: { kind: throw_statement, stopBy: end } } }"),
    wordless("$A ? $B : $C"),
  ],
  py: [
    ...patterns("isinstance($A, str)", "raise ValueError($$$A)", "with open($$$A) as $F: $$$BODY"),
    ...rules("rule: { pattern: return $A, follows: { kind: try_statement } }"),
    wordless("$A[::-1]"),
  ],
  rs: [
    ...patterns("$A.unwrap_or_else($F)", "Arc::new($A)", "if let Some($A) = $B { $$$C }"),
    ...rules(
      "rule: { pattern: $A.unwrap(), not: { inside: { matches: module, stopBy: end } } }\nutils: { module: { kind: mod_item } }",
    ),
    wordless("$A[$B..$C]"),
  ],
  ts: [
    ...patterns("JSON.stringify($$$A)", "const [$A, $B] = $C", "await fetch($$$A)"),
    ...rules(
      "rule: { any: [{ pattern: $A.map($F) }, { pattern: $A.filter($F) }], inside: { kind: variable_declarator } }",
    ),
    wordless("$A ?? $B"),
  ],
};
