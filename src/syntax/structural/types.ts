/** A rule object of ast-grep's. As a relation it may also have `stopBy` and `field`. */
export interface RuleNode {
  readonly pattern?: string | PatternObject;
  readonly kind?: string;
  readonly regex?: string;
  readonly nthChild?: unknown;
  readonly range?: unknown;
  readonly inside?: RuleNode;
  readonly has?: RuleNode;
  readonly precedes?: RuleNode;
  readonly follows?: RuleNode;
  readonly all?: readonly RuleNode[];
  readonly any?: readonly RuleNode[];
  readonly not?: RuleNode;
  readonly matches?: string;
  readonly stopBy?: "neighbor" | "end" | RuleNode;
  readonly field?: string;
}

export interface PatternObject {
  readonly context: string;
  readonly selector?: string;
  readonly strictness?: string;
}

/** What ast-grep's matcher takes. */
export interface RuleCore {
  readonly rule: RuleNode;
  readonly constraints?: Readonly<Record<string, RuleNode>>;
  readonly utils?: Readonly<Record<string, RuleNode>>;
  readonly transform?: Readonly<Record<string, unknown>>;
}

export interface Fix {
  readonly template: string;
  readonly expandStart?: RuleNode;
  readonly expandEnd?: RuleNode;
}

export interface Glob {
  readonly glob: string;
  readonly caseInsensitive?: boolean;
}

/** A `rewrite` transform. */
export interface Rewrite {
  /** The metavariable that it defines, and the one that it reads. */
  readonly name: string;
  readonly source: string;
  readonly rewriters: readonly string[];
  readonly joinBy?: string;
}

/** What a rule and its rewriters both have. */
export interface RuleBody {
  readonly id: string;
  readonly core: RuleCore;
  readonly rewrites: readonly Rewrite[];
  readonly fix?: Fix;
}

export interface Rule extends RuleBody {
  /** The rule file, for messages. */
  readonly path: string;
  /** As GitHub Linguist names it. */
  readonly language: string;
  readonly rewriters: readonly RuleBody[];
  readonly message?: string;
  readonly severity?: string;
  readonly files?: readonly Glob[];
  readonly ignores?: readonly Glob[];
}

export type RuleSet = readonly Rule[];

export interface PatternQuestion {
  readonly pattern: string;
  /** Any name of a language. Default: that of each file. */
  readonly lang?: string;
  /** A template, from which each match gets its `fix`. */
  readonly replacement?: string;
}

/** What to look for. It is compiled once per object, so pass the same one for every text. */
export type StructuralQuestion = PatternQuestion | { readonly rules: RuleSet };

/** Half-open, in bytes of a text that has no byte order mark. */
export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

/** In its text a byte that is not UTF-8 has the stand-in of `pathFromBytes`, so `pathToBytes` gives the bytes. */
export interface StructuralEdit extends ByteRange {
  readonly text: string;
  /** Set if it must not be made, as it would change what the code means or lose a comment. */
  readonly refusal?: string;
}

export interface StructuralMatch extends ByteRange {
  readonly ruleId?: string;
  readonly message?: string;
  /** The text of each metavariable and transform, by its name without dollars. */
  readonly captures: Readonly<Record<string, string>>;
  /** Its range may differ from the match's. */
  readonly fix?: StructuralEdit;
}

/** A line that holds a pattern's words in code that was not parsed. */
export interface UnparsedLine {
  readonly line: number;
  readonly reason: string;
}

export interface TextMatches {
  /** By start, the longer first, and then in the order of their rules. They may nest and overlap. */
  readonly matches: readonly StructuralMatch[];
  /** Why the text could not be searched, if it could not. */
  readonly omitted?: string;
  readonly unparsed?: readonly UnparsedLine[];
}
