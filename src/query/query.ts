/** Something to find in a file's text or path. */
export interface Term {
  readonly kind: "term";
  /** Only a bare term is found in other styles, or with typos. */
  readonly form: "bare" | "phrase" | "regex";
  readonly text: string;
  readonly isContentOnly: boolean;
  /** Set if it is held against defined names only. */
  readonly isSymbol?: true;
  /** Its own, in place of the query's. */
  readonly case?: Choice<"case">;
  /** Set on a regex for content only that is held against a file's whole text, and so may match line ends. */
  readonly isMultiline?: true;
}

/** How a filter's value is held against a name. */
export interface NamePattern {
  readonly form: "substring" | "glob" | "regex" | "whole";
  readonly text: string;
  /** Set on a regex whose case counts. Any other value matches in any case. */
  readonly case?: "yes";
}

export const NAME_FIELDS = ["repo", "org", "path", "filename", "branch"] as const;
export type NameField = (typeof NAME_FIELDS)[number];

/** The filters that take one of a few listed values. */
export const CHOICES = {
  is: ["test", "vendored", "generated", "fork", "archived"],
  in: ["code", "comment", "string"],
  case: ["yes", "no", "auto"],
  type: ["file", "repo"],
} as const;
export type Choice<Field extends keyof typeof CHOICES> = (typeof CHOICES)[Field][number];

/** A condition on a file other than what it holds. `typed` is the filter as the user wrote it. */
export type Filter = { readonly kind: "filter"; readonly typed: string } & (
  | { readonly field: NameField; readonly value: NamePattern }
  /** Unless it is exact, a language includes its dialects. */
  | { readonly field: "lang"; readonly value: string; readonly isExact?: true }
  | { readonly field: "is"; readonly value: Choice<"is"> | "public" }
);

/** An `and` of nothing holds for every file. A plan has the same shape, with more known of each term. */
export type Condition<T extends Term = Term> =
  | T
  | Filter
  | { readonly kind: "and"; readonly of: readonly Condition<T>[] }
  | { readonly kind: "or"; readonly of: readonly Condition<T>[] }
  | { readonly kind: "not"; readonly of: Condition<T> }
  /** Holds for all of each file, or each repository, in which its part holds. It marks no place in them. */
  | { readonly kind: "anywhere"; readonly unit: Choice<"type">; readonly of: Condition<T> };

/** What holds for a whole query, wherever in it it is written. */
export interface QuerySettings {
  readonly case?: Choice<"case">;
  readonly type?: Choice<"type">;
  readonly in?: Choice<"in">;
}

export interface Query {
  readonly condition: Condition;
  readonly settings: QuerySettings;
  /** The query as typed, less filters, regexes and exclusions: the line that its author may have pasted. */
  readonly text: string;
}

const showValue = (value: Term | NamePattern): string => showText(value) + (value.case === "yes" ? "!" : "");

function showText({ form, text }: Term | NamePattern): string {
  if (form === "regex") return `/${text}/`;
  return form === "phrase" || form === "whole" ? JSON.stringify(text) : `${form === "glob" ? "glob" : ""}<${text}>`;
}

const showTyped = (term: Term): string =>
  `${term.isSymbol ? "sym:" : term.isContentOnly ? "content:" : ""}${showValue(term)}`;

/** A condition's one canonical text: `(and <parse> "a phrase" (not path:glob<*.md>))`. After a value, `!` says that its case counts. */
export function show<T extends Term>(condition: Condition<T>, showTerm: (term: T) => string = showTyped): string {
  switch (condition.kind) {
    case "term":
      return showTerm(condition);
    case "filter":
      return `${condition.field}:${typeof condition.value === "string" ? condition.value : showValue(condition.value)}`;
    case "not":
      return `(not ${show(condition.of, showTerm)})`;
    case "anywhere":
      return `(${condition.unit} ${show(condition.of, showTerm)})`;
    default:
      return `(${[condition.kind, ...condition.of.map((part) => show(part, showTerm))].join(" ")})`;
  }
}

/** Every term and filter, in the order typed, and whether it counts against a file. */
export function leavesOf<T extends Term>(
  condition: Condition<T>,
  isExcluded = false,
): { leaf: T | Filter; isExcluded: boolean }[] {
  if (condition.kind === "term" || condition.kind === "filter") return [{ leaf: condition, isExcluded }];
  if (condition.kind === "not") return leavesOf(condition.of, !isExcluded);
  if (condition.kind === "anywhere") return leavesOf(condition.of, isExcluded);
  return condition.of.flatMap((part) => leavesOf(part, isExcluded));
}
