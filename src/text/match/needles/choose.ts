import { type Expression, isLook, isUnit, type Leaf } from "../expression.ts";
import { type Run, runsOf, type Step, uncrossedRunsOf } from "../runs.ts";
import { keyOf, MAX_PASSES } from "./dictionary.ts";
import { fitsNeedle, type Needle, needleOf, needlesForOmitted } from "./needle.ts";
import { shareOf } from "./rarity.ts";

/** Of the needles that no dictionary can hold. */
const MAX_KEYLESS = 24;
// Rough costs, in nanoseconds for each byte of text.
const PASS_COST = 0.1;
const REGEX_COST = 3;
/** What a line costs that the regex must confirm. */
const CANDIDATE_COST = 250;
/** Letters in words are not independent, so each further byte of a needle narrows less than its share says. */
const CORRELATION = 3;

const areSearchable = (needles: readonly Needle[]): boolean =>
  needles.length <= MAX_KEYLESS || needles.filter((needle) => keyOf(needle).length === 0).length <= MAX_KEYLESS;

function costOf(needles: readonly Needle[] | undefined): number {
  if (!needles || !areSearchable(needles)) return Infinity;
  let cost = PASS_COST * Math.min(needles.length, MAX_PASSES);
  for (const { sets, before, after } of needles) {
    const share = [before.bytes, ...sets, after.bytes].reduce(
      (rest, set) => rest * Math.min(1, CORRELATION * shareOf(set)),
      1,
    );
    cost += (CANDIDATE_COST * share) / CORRELATION;
  }
  return cost;
}

function cheapest(options: readonly (Needle[] | undefined)[]): Needle[] | undefined {
  const costs = options.map(costOf);
  const least = costs.reduce((a, b) => Math.min(a, b), Infinity);
  return least < REGEX_COST ? options[costs.indexOf(least)] : undefined;
}

const canMatch = (run: Run): boolean => !run.some((step) => isUnit(step) && step.set.length === 0);

const fits = (step: Step, terminator: number): step is Leaf =>
  isUnit(step) ? fitsNeedle(step, terminator) : isLook(step);

/** The best needles of which every match of the run holds one. */
function requiredByRun(run: Run, terminator: number): Needle[] | undefined {
  const options: (Needle[] | undefined)[] = [];
  const stretches: Leaf[][] = [[]];
  for (const step of run) {
    if (step.kind === "either") options.push(requiredByRuns(step.of, terminator));
    if (fits(step, terminator)) stretches[stretches.length - 1].push(step);
    else stretches.push([]);
  }
  for (const leaves of stretches) {
    if (leaves.some(isUnit)) options.push([{ ...needleOf(leaves, terminator), exact: false }]);
  }
  return cheapest(options);
}

function requiredByRuns(runs: readonly Run[], terminator: number): Needle[] | undefined {
  const distinct = new Map<string, Needle>();
  for (const run of runs.filter(canMatch)) {
    const needles = requiredByRun(run, terminator);
    if (!needles) return undefined;
    for (const needle of needles) distinct.set(JSON.stringify(needle), needle);
  }
  return [...distinct.values()];
}

/** A needle for each run, if the runs are nothing else. */
function wholeRuns(runs: readonly Run[], terminator: number): Needle[] | undefined {
  const isWhole = (run: Run): run is Leaf[] => run.some(isUnit) && run.every((step) => fits(step, terminator));
  return runs.every(isWhole) ? runs.map((run) => needleOf(run, terminator)) : undefined;
}

/**
 * Needles of which every match holds one, or undefined if running the regex on everything is faster. Exact needles
 * come in the order in which the regex prefers their matches.
 */
export function chooseNeedles(expression: Expression, terminator: number): Needle[] | undefined {
  const runs = runsOf(expression).filter(canMatch);
  const whole = wholeRuns(runs, terminator);
  const needles =
    whole?.every(({ exact }) => exact) && areSearchable(whole)
      ? whole
      : cheapest([requiredByRuns(runs, terminator), requiredByRuns(uncrossedRunsOf(expression), terminator)]);
  return needles && [...needles, ...needlesForOmitted(needles)];
}
