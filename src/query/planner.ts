// Turns a pattern into a `Plan`: the pieces of words, the punctuation and the length that a matching line must have.
import { memoized } from "../base/memoized.ts";
import type { CharSet, Fragment, Plan } from "../model/plan.ts";
import { CR, isSingle, LF, MAX_ASCII, membersOf, type Overlap, overlap, rangesOf, sizeOf } from "../regex/char-set.ts";
import { canHold, type Expression, isLook, isUnit, type Look, shortestMatch } from "../regex/expression.ts";
import type { Matcher } from "../regex/matcher.ts";
import { isBlank, type Run, runsOf, type Step } from "../regex/runs.ts";
import { WORD_RANGES } from "../text/unicode.generated.ts";
import { isWordChar, MAX_CASES } from "../text/words.ts";

function showSet(set: CharSet): string {
  if (isSingle(set)) return String.fromCodePoint(set[0]);
  if (set === WORD_RANGES) return "\\w";
  const ranges = rangesOf(set).map(([first, last]) =>
    first === last ? String.fromCodePoint(first) : String.fromCodePoint(first, 0x2d, last),
  );
  return `[${ranges.join("")}]`;
}

/** A plan's one text: `(and ");" <free> alloc>)`. Angle brackets mark the start and the end of a word. */
export function showPlan(plan: Plan): string {
  switch (plan.kind) {
    case "and":
    case "or":
      return `(${plan.kind} ${plan.of.map(showPlan).join(" ")})`;
    case "fragment":
      return `${plan.startsWord ? "<" : ""}${plan.chars.map(showSet).join("")}${plan.endsWord ? ">" : ""}`;
    case "punctuation":
      return JSON.stringify(plan.marks);
    case "length":
      return `(length ${plan.atLeast})`;
    default:
      return `(${plan.kind})`;
  }
}

export const ALL: Plan = { kind: "all" };
export const NONE: Plan = { kind: "none" };

const operandsOf = (kind: "and" | "or", plan: Plan): readonly Plan[] => (plan.kind === kind ? plan.of : [plan]);

/** Flat, without repeats, and in the order of their texts. */
function combine(kind: "and" | "or", plans: readonly Plan[]): Plan {
  const neutral = kind === "and" ? ALL : NONE;
  const operands: Plan[] = [];
  for (const plan of plans) {
    if (plan.kind === (kind === "and" ? "none" : "all")) return plan;
    if (plan.kind !== neutral.kind) for (const operand of operandsOf(kind, plan)) operands.push(operand);
  }
  if (operands.length <= 1) return operands[0] ?? neutral;
  const byText = new Map(operands.map((plan) => [showPlan(plan), plan]));
  const of = [...byText.keys()].sort().map((text) => byText.get(text) as Plan);
  return of.length === 1 ? of[0] : { kind, of };
}

export const and = (plans: readonly Plan[]): Plan => combine("and", plans);

/** What every alternative asks for is asked once, outside. */
export function or(plans: readonly Plan[]): Plan {
  const whole = combine("or", plans);
  if (whole.kind !== "or") return whole;
  const branches = whole.of.map((plan) => operandsOf("and", plan));
  let shared = branches[0];
  for (const branch of branches.slice(1)) {
    const texts = new Set(branch.map(showPlan));
    shared = shared.filter((plan) => texts.has(showPlan(plan)));
    if (shared.length === 0) return whole;
  }
  const texts = new Set(shared.map(showPlan));
  const rests = branches.map((branch) => and(branch.filter((plan) => !texts.has(showPlan(plan)))));
  return and([...shared, combine("or", rests)]);
}

const MAX_FRAGMENT_CHARS = 128;
/** A set with more members, such as `\w` or `\pL`, narrows nothing at the edge of a fragment. */
const MAX_EDGE_MEMBERS = 1000;

/** A repeat makes many steps of one set, and each comparison with `\w` walks hundreds of ranges. */
const wordShareOfSet = memoized((set: CharSet) => overlap(set, WORD_RANGES));

/** How many of the characters that a step can match are `\w`. */
function wordShare(step: Step): Overlap {
  if (step.kind !== "char") return "some";
  if (isSingle(step.set)) return isWordChar(step.set[0]) ? "all" : "none";
  return wordShareOfSet(step.set);
}

/** Whether a look beside a word character rules out one on its other side. An ASCII boundary holds inside `café`. */
function endsWordAt(look: Look): boolean {
  return look.kind !== "word" || (look.unicode && look.at !== "\\B");
}

/** Whether the word character at `from` is the last of its word in this direction. */
function isEdge(run: Run, from: number, direction: 1 | -1): boolean {
  for (let at = from + direction; at >= 0 && at < run.length; at += direction) {
    const step = run[at];
    if (isLook(step)) {
      if (endsWordAt(step)) return true;
    } else if (step.kind !== "gap" || !step.blank) {
      // Spaces would end the word, so what counts is the neighbour when there are none.
      return wordShare(step) === "none";
    }
  }
  return false;
}

function fragmentOf(sets: readonly CharSet[], startsWord: boolean, endsWord: boolean): Fragment | undefined {
  const isNarrow = (set: CharSet): boolean => set !== WORD_RANGES && sizeOf(set) <= MAX_EDGE_MEMBERS;
  const first = sets.findIndex(isNarrow);
  if (first < 0) return undefined;
  const end = Math.min(sets.findLastIndex(isNarrow) + 1, first + MAX_FRAGMENT_CHARS);
  const fragment: Fragment = {
    kind: "fragment",
    chars: sets.slice(first, end),
    startsWord: startsWord && first === 0,
    endsWord: endsWord && end === sets.length,
  };
  const isTelling = (set: CharSet): boolean => sizeOf(set) <= MAX_CASES || set[0] > MAX_ASCII;
  const isWholeWord = fragment.startsWord && fragment.endsWord;
  return fragment.chars.length > 2 || isWholeWord || fragment.chars.some(isTelling) ? fragment : undefined;
}

/** One fragment for each stretch of word characters in a run. */
function fragmentsOf(run: Run): Fragment[] {
  const fragments: Fragment[] = [];
  for (let at = 0; at < run.length; at++) {
    const first = at;
    const sets: CharSet[] = [];
    for (let step = run[at]; step?.kind === "char" && wordShare(step) === "all"; step = run[++at]) sets.push(step.set);
    const fragment = sets.length > 0 && fragmentOf(sets, isEdge(run, first, -1), isEdge(run, at - 1, 1));
    if (fragment) fragments.push(fragment);
  }
  return fragments;
}

const MARKS: CharSet = [0x21, 0x2f, 0x3a, 0x40, 0x5b, 0x5e, 0x60, 0x60, 0x7b, 0x7e];
const MAX_MARKS_PER_STEP = 4;

/** The few marks that a step can match, if it matches nothing else. */
function marksOf(step: Step): string[] | undefined {
  if (step.kind !== "char" || isWordChar(step.set[0]) || sizeOf(step.set) > MAX_MARKS_PER_STEP) return undefined;
  return overlap(step.set, MARKS) === "all" ? membersOf(step.set).map((char) => String.fromCharCode(char)) : undefined;
}

const anyOf = (marks: readonly string[]): Plan => or(marks.map((marks) => ({ kind: "punctuation", marks })));

/** Each pair of neighbouring marks in a run, and each mark that is in no pair. */
function punctuationOf(run: Run): Plan[] {
  const found: string[][] = [];
  let previous: string[] | undefined;
  for (const step of run) {
    const marks = marksOf(step);
    if (!marks) {
      if (previous && !isLook(step) && !(step.kind === "gap" ? step.blank : isBlank(step))) previous = undefined;
      continue;
    }
    if (previous && found.at(-1) === previous) found.pop();
    found.push(previous ? previous.flatMap((first) => marks.map((second) => first + second)) : marks);
    previous = marks;
  }
  return found.map(anyOf);
}

/** Most lines are long enough for any shorter match. */
const MIN_TELLING_LENGTH = 64;
/** Beyond this many, looking each alternative up costs more than a scan. */
const MAX_ALTERNATIVES = 10_000;
/** More leaves of one kind from one run would rule out no more lines. */
const MAX_LEAVES = 32;

function planOfRun(run: Run): Plan {
  if (run.some((step) => isUnit(step) && step.set.length === 0)) return NONE;
  const fragments = fragmentsOf(run).slice(0, MAX_LEAVES);
  const needsNonAscii = run.some((step) => isUnit(step) && step.set[0] > MAX_ASCII);
  const choices = run.filter((step) => step.kind === "either").slice(0, MAX_LEAVES);
  return and([
    ...fragments,
    ...punctuationOf(run).slice(0, MAX_LEAVES),
    ...choices.map((step) => planOfRuns(step.of)),
    needsNonAscii ? { kind: "nonAscii" } : ALL,
  ]);
}

function planOfRuns(runs: readonly Run[]): Plan {
  return runs.length > MAX_ALTERNATIVES ? ALL : or(runs.map(planOfRun));
}

function planOfLength(expression: Expression): Plan {
  const shortest = shortestMatch(expression);
  if (shortest < MIN_TELLING_LENGTH || canHold(expression, LF)) return ALL;
  // A match may end with the carriage return of the line end.
  return { kind: "length", atLeast: canHold(expression, CR) ? shortest - 1 : shortest };
}

/**
 * What a line must hold to match: perhaps too little, never too much. No leaf spans a line end, so the plan of a
 * multiline or NUL-terminated pattern holds for the file.
 */
export function planOf({ expression }: Matcher): Plan {
  return and([planOfRuns(runsOf(expression)), planOfLength(expression)]);
}

function withoutNonAscii(plan: Plan): Plan {
  if (plan.kind === "and" || plan.kind === "or") return (plan.kind === "and" ? and : or)(plan.of.map(withoutNonAscii));
  if (plan.kind !== "fragment") return plan.kind === "length" ? ALL : plan;
  const pieces: CharSet[][] = [[]];
  for (const set of plan.chars) {
    if (set[set.length - 1] > MAX_ASCII) pieces.push([]);
    else pieces[pieces.length - 1].push(set);
  }
  if (pieces.length === 1) return plan;
  return and(pieces.map((chars) => (chars.length > 0 ? { ...plan, chars, startsWord: false, endsWord: false } : ALL)));
}

/** Like `planOf`, and also for the lines that would match if they were converted to UTF-8 from some superset of ASCII. */
export function planInAnyEncoding(matcher: Matcher): Plan {
  const plan = planOf(matcher);
  const loose = withoutNonAscii(plan);
  return showPlan(loose) === showPlan(plan) ? plan : or([plan, and([loose, { kind: "nonAscii" }])]);
}
