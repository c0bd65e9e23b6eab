import type { CharSet, Plan } from "../../model/plan.ts";
import { CR, LF, MAX_ASCII } from "../../regex/char-set.ts";
import { canHold, type Expression, isUnit, shortestMatch } from "../../regex/expression.ts";
import type { Matcher } from "../../regex/matcher.ts";
import { type Run, runsOf } from "../../regex/runs.ts";
import { ALL, and, NONE, or, showPlan } from "./algebra.ts";
import { fragmentsOf, punctuationOf } from "./leaves.ts";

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
