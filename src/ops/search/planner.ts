// Decides the ways in which each term of a query may match. It looks at no corpus.

import { type Condition, leavesOf, type Query, type Term } from "../../query/query.ts";
import { allowedEdits } from "../../text/edit-distance.ts";
import { foldCase, keyOf } from "../../text/words.ts";
import { nameKeyOf, readingsOf } from "../symbols/name-lookup.ts";
import { Level, Literal, Regex } from "./matching/needle.ts";
import { regexOf } from "./paths/filters.ts";
import type { Lookup, PathWordLookup, QueryPlan, TermPlan, WholeWordLookup } from "./plan.ts";
import { Stage } from "./plan.ts";

const REGEX_CASES = { yes: "sensitive", no: "insensitive", auto: "smart" } as const;

const PATH_LIKE = /^(?=.*[./])[-./\p{L}\p{M}\p{N}_]+$/u;
const WORD = /[\p{L}\p{M}\p{N}_]+/gu;
const HYPHENATED_WORDS = /[\p{L}\p{M}\p{N}_]+(?:-[\p{L}\p{M}\p{N}_]+)+/gu;
const MAX_PATH_WORDS = 32;

const MAX_JOINED_TERMS = 8;
/** A typo lookup is the costliest step of a search, so a longer sequence gets one only as a whole. */
const MAX_TERMS_FOR_PAIR_TYPOS = 4;
const MAX_JOINED_EDITS = 2;

export interface PlanOptions {
  /** No other styles and no typos. */
  readonly exact?: boolean;
  readonly isPathOnly?: boolean;
}

/** What holds for a whole query. `hasWords` says that some term is text other than a scrap of punctuation. */
type Context = PlanOptions & Query["settings"] & { readonly hasWords: boolean };

/** A term to which the `and` around it may still add lookups. */
type OpenTerm = TermPlan & { readonly lookups: Lookup[] };

const isScrap = ({ form, text }: Term): boolean =>
  form === "bare" && text.length <= 2 && /[!-,./:-@[-^`{-~]/.test(text);

/** A term such as `src/worksapce.ts` is no name, but each of its words may be misspelt or in another style. */
function pathWordLookups(text: string): PathWordLookup[] {
  if (!PATH_LIKE.test(text)) return [];
  const words = [...text.matchAll(WORD), ...text.matchAll(HYPHENATED_WORDS)];
  return (words.length > MAX_PATH_WORDS ? [] : words).map(({ 0: word, index }) => {
    const [before, key, after] = [text.slice(0, index), keyOf(word), text.slice(index + word.length)];
    return { kind: "pathWord", before, key, edits: allowedEdits(key), after };
  });
}

function qualifiedLookups({ form, text, key }: TermPlan, minLevel: number, maxLevel: number): Lookup[] {
  const names = key === "" && form === "bare" ? readingsOf(text).filter(({ qualifier }) => qualifier) : [];
  return names.map((name) => ({ kind: "qualified", key: nameKeyOf(name.text), name, minLevel, maxLevel }));
}

/** The runs of neighbouring names among the parts of an `and`. A filter does not end a run. */
function runsOfNames(parts: readonly Condition<OpenTerm>[]): OpenTerm[][] {
  const runs: OpenTerm[][] = [[]];
  for (const part of parts) {
    if (part.kind === "term" && part.allowsStyles && !part.isContentOnly) runs[runs.length - 1].push(part);
    else if ((part.kind === "not" ? part.of : part).kind !== "filter") runs.push([]);
  }
  return runs;
}

function planNode(condition: Condition, isExcluded: boolean, context: Context): Condition<OpenTerm> {
  switch (condition.kind) {
    case "term":
      return planTerm(condition, isExcluded, context);
    case "filter":
      // A bad regex is refused now, before anybody waits for an index.
      if (typeof condition.value !== "string" && condition.value.form === "regex") regexOf(condition.value);
      return condition;
    case "not":
      return { kind: "not", of: planNode(condition.of, !isExcluded, context) };
    case "anywhere":
      return { ...condition, of: planNode(condition.of, isExcluded, context) };
    default: {
      const of = condition.of.map((part) => planNode(part, isExcluded, context));
      if (condition.kind === "and") for (const run of runsOfNames(of)) join(run, context);
      return { kind: condition.kind, of };
    }
  }
}

function planTerm(typed: Term, isExcluded: boolean, context: Context): OpenTerm {
  const { form, text, isContentOnly, isMultiline, case: casing = context.case ?? "no" } = typed;
  const isSensitive = casing === "yes" || (casing === "auto" && foldCase(text) !== text);
  const needle = form === "regex" ? new Regex(text, REGEX_CASES[casing], isMultiline) : new Literal(text, isSensitive);
  const name = needle instanceof Literal && needle.key !== "" ? needle : undefined;
  // Only its own text will do, in whatever case is allowed.
  const isStrict = form !== "bare" || isSensitive || context.exact || isExcluded;
  const allowsStyles = name !== undefined && !isStrict;
  const asName = name?.isShortName ? "shortName" : isExcluded ? "excludedName" : "name";
  const lookups: Lookup[] = [];
  const term: OpenTerm = {
    ...typed,
    lookups,
    stage: Stage[name ? asName : form === "regex" ? "regex" : "literal"],
    needle,
    key: name?.key ?? "",
    isExcluded,
    allowsStyles,
    allowedEdits: allowsStyles && !isContentOnly ? allowedEdits(name.key) : 0,
    isMinor: context.hasWords && isScrap(typed),
  };
  if (typed.isSymbol) {
    lookups.push({ kind: "symbol", needle });
    if (allowsStyles) lookups.push({ kind: "symbolWord", key: name.key });
    const minLevel = isSensitive ? Level.word : isStrict ? Level.case : Level.style;
    lookups.push(...qualifiedLookups(term, minLevel, Level.word));
    return term;
  }
  const { inContent, inPaths } = targetsOf(term, context);
  if (name && !isExcluded && (inContent || allowsStyles)) lookups.push(wordLookup([term], term.allowedEdits, context));
  if (inPaths) lookups.push({ kind: "path", needle }, ...(isStrict ? [] : pathWordLookups(text)));
  // The vocabulary does not know in which region of a line a word lies.
  if (inContent) lookups.push(name && !context.in ? { kind: "part", needle: name } : { kind: "lines", needle });
  if (inContent && inPaths && !isStrict) lookups.push(...qualifiedLookups(term, Level.style, Level.style));
  return term;
}

function targetsOf({ isContentOnly }: Term, context: Context): { inContent: boolean; inPaths: boolean } {
  const inContent = isContentOnly || !context.isPathOnly;
  return { inContent, inPaths: !isContentOnly && !(context.in && inContent) };
}

function wordLookup(terms: readonly TermPlan[], edits: number, context: Context): WholeWordLookup {
  const { inContent, inPaths } = targetsOf(terms[0], context);
  const key = terms.map((term) => term.key).join("");
  // The `path` lookup finds a term's own spelling.
  return { kind: "word", key, edits, terms, inContent, inPaths: inPaths && terms[0].allowsStyles };
}

/** Neighbouring names are also tried as one: `parse config` finds `parseConfig`. */
function join(run: readonly OpenTerm[], context: Context): void {
  for (let length = 2; length <= Math.min(run.length, MAX_JOINED_TERMS); length++) {
    const allowsTypos = length === run.length || (length === 2 && run.length <= MAX_TERMS_FOR_PAIR_TYPOS);
    for (let first = 0; first + length <= run.length; first++) {
      const terms = run.slice(first, first + length);
      const edits = allowsTypos ? terms.reduce((sum, term) => sum + term.allowedEdits, 0) : 0;
      const lookup = wordLookup(terms, Math.min(edits, MAX_JOINED_EDITS), context);
      for (const term of terms) term.lookups.push(lookup);
    }
  }
}

/** Fails only for a bad regex. */
export function planQuery(query: Query, { exact, isPathOnly = false }: PlanOptions = {}): QueryPlan {
  const isWord = (term: Term): boolean => term.form !== "regex" && !term.isContentOnly && !isScrap(term);
  const hasWords = leavesOf(query.condition).some(
    ({ leaf, isExcluded }) => !isExcluded && leaf.kind === "term" && isWord(leaf),
  );
  const context = { ...query.settings, exact, isPathOnly, hasWords };
  return { ...query, condition: planNode(query.condition, false, context), isPathOnly };
}
