import type { CharSet } from "../../model/plan.ts";
import { type Expression, isLook, isUnit, type Leaf } from "../expression.ts";
import { type Run, runsOf, type Step, uncrossedRunsOf } from "../runs.ts";
import { keyOf, MAX_PASSES } from "./dictionary.ts";
import { fitsNeedle, type Needle, needleOf, needlesForOmitted } from "./needle.ts";
import { PROBES } from "./program.ts";
import { shareOf } from "./rarity.ts";

/** Of the needles that no dictionary can hold. */
const MAX_KEYLESS = 24;
// Rough costs, in nanoseconds for each byte of text.
const PASS_COST = 0.1;
const REGEX_COST = 3;
/** What it costs to begin comparing a needle at a place that passed its probes. */
const START_COST = 8;
/** A byte this rare makes such places few. */
const SELECTIVE_SHARE = 0.1;
/** What a line costs that the regex must confirm. */
const CANDIDATE_COST = 250;
/** Letters in words are not independent, so each further byte of a needle narrows less than its share says. */
const CORRELATION = 3;

const areSearchable = (needles: readonly Needle[]): boolean =>
  needles.length <= MAX_KEYLESS || needles.filter((needle) => keyOf(needle).length === 0).length <= MAX_KEYLESS;

/** What the comparisons cost that fail. Much of `.{100}` fits almost anywhere. */
function falseStartCost({ sets, before, after }: Needle): number {
  if (sets.some((set) => shareOf(set) < SELECTIVE_SHARE)) return 0;
  const shares = sets.map(shareOf);
  const probed = shares
    .toSorted((a, b) => a - b)
    .slice(0, PROBES)
    .reduce((product, share) => product * share, 1);
  let surviving = shareOf(before.bytes);
  let comparisons = 0;
  for (const share of shares) {
    comparisons += surviving;
    surviving *= share;
  }
  return (probed - surviving * shareOf(after.bytes)) * (START_COST + comparisons);
}

function confirmingCost({ sets, before, after, exact }: Needle): number {
  if (exact) return 0;
  const narrow = (rest: number, set: CharSet): number => rest * Math.min(1, CORRELATION * shareOf(set));
  return (CANDIDATE_COST * [before.bytes, ...sets, after.bytes].reduce(narrow, 1)) / CORRELATION;
}

function costOf(needles: readonly Needle[] | undefined): number {
  if (!needles || !areSearchable(needles)) return Infinity;
  const passes = PASS_COST * Math.min(needles.length, MAX_PASSES);
  return needles.reduce((cost, needle) => cost + falseStartCost(needle) + confirmingCost(needle), passes);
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
    whole?.every(({ exact }) => exact) && costOf(whole) < REGEX_COST
      ? whole
      : cheapest([requiredByRuns(runs, terminator), requiredByRuns(uncrossedRunsOf(expression), terminator)]);
  return needles && [...needles, ...needlesForOmitted(needles)];
}
