// Chooses the needles of a pattern by their estimated cost, so that most lines never reach the regex.
import type { CharSet } from "../../model/plan.ts";
import { isAsciiSet } from "../char-set.ts";
import { type Expression, isLook, isUnit, type Leaf, mapLeaves, someLeaf } from "../expression.ts";
import { type Run, runsOf, type Step } from "../runs.ts";
import { cutToAscii } from "../rust/alphabets.ts";
import type { TextWindow } from "../window.ts";
import { fitsNeedle, type Needle, NON_ASCII_NEEDLE, needleOf, needlesForOmitted, shareOf } from "./needle.ts";
import { dictionaryKeyOf, MAX_PASSES, PROBES, programOf } from "./program.ts";

type TextKind = "ascii" | "mostlyAscii" | "any";

/** While less than this share of a text is beyond ASCII, it is quickest to use ASCII's needles and give the regex all other lines. */
const MOSTLY_ASCII = 1 / 64;

/** An expression that matches the same lines, with no more repeats at one end than it takes: `\w+_id` is `\w_id`. */
function trimmed(node: Expression, end: 0 | -1): Expression {
  switch (node.kind) {
    case "repeat":
      if (node.min === 0) return { kind: "sequence", of: [] };
      return node.min === node.max ? node : { ...node, max: node.min };
    case "group": {
      const of = trimmed(node.of, end);
      return of === node.of ? node : of;
    }
    case "choice": {
      const of = node.of.map((branch) => trimmed(branch, end));
      return of.every((branch, i) => branch === node.of[i]) ? node : { kind: "choice", of };
    }
    case "sequence": {
      const outer = node.of.at(end);
      const part = outer && trimmed(outer, end);
      return part && part !== outer ? { kind: "sequence", of: node.of.with(end, part) } : node;
    }
    default:
      return node;
  }
}

/** The needles of a pattern. Text that is all or mostly ASCII has its own, which are more often exact. */
export class Prefilter {
  /** Whether an exact needle is a whole match, and not only the proof that its line has one. */
  readonly givesSpans: boolean;
  /** Whether it is worth knowing if a text is ASCII. */
  readonly #prefersAscii: boolean;
  /** It matches the same lines as the pattern. */
  readonly expression: Expression;
  readonly #terminator: number;
  /** Null where no needles are worth looking for. */
  readonly #programs: Partial<Record<TextKind, Uint8Array | null>> = {};

  constructor(expression: Expression, terminator: number) {
    this.expression = trimmed(trimmed(expression, 0), -1);
    this.#terminator = terminator;
    this.givesSpans = this.expression === expression;
    this.#prefersAscii = someLeaf(
      expression,
      (leaf) => isUnit(leaf) && !isAsciiSet(leaf.set) && !fitsNeedle(leaf, terminator),
    );
  }

  /** Undefined if no needles are worth looking for. */
  programFor({ kernel, length }: TextWindow): Uint8Array | undefined {
    const beyond = this.#prefersAscii ? kernel.nonAsciiBytes() : Infinity;
    const text = beyond === 0 ? "ascii" : beyond < MOSTLY_ASCII * length ? "mostlyAscii" : "any";
    if (this.#programs[text] === undefined) {
      const needles = this.#needlesFor(text);
      this.#programs[text] = needles ? programOf(needles) : null;
    }
    return this.#programs[text] ?? undefined;
  }

  #needlesFor(text: TextKind): Needle[] | undefined {
    const { expression } = this;
    const terminator = this.#terminator;
    if (text !== "mostlyAscii") return chooseNeedles(text === "any" ? expression : cutToAscii(expression), terminator);
    // A match is all ASCII or holds a byte that is not. What lies beside it may be anything, so the looks stay as they are.
    const inAscii = mapLeaves(expression, (leaf) => (isUnit(leaf) ? cutToAscii(leaf) : leaf));
    const needles = chooseNeedles(inAscii, terminator);
    return needles && [...needles, NON_ASCII_NEEDLE];
  }
}

/** The most needles without a dictionary key, each of which needs a pass of its own. */
const MAX_KEYLESS = 24;
// Rough costs, in nanoseconds for each byte of text.
const PASS_COST = 0.1;
const REGEX_COST = 3;
/** What it costs to begin comparing a needle at a place that passed its probes. */
const START_COST = 8;
/** If a needle has a byte this rare, so few places pass its probes that they cost nothing. */
const SELECTIVE_SHARE = 0.1;
/** What a line costs that the regex must confirm. */
const CANDIDATE_COST = 250;
/** Letters in words are not independent, so each further byte of a needle narrows less than its share says. */
const CORRELATION = 3;

const areSearchable = (needles: readonly Needle[]): boolean =>
  needles.length <= MAX_KEYLESS ||
  needles.filter((needle) => dictionaryKeyOf(needle).length === 0).length <= MAX_KEYLESS;

/** The cost of the comparisons that start and then fail. Much of `.{100}` fits almost anywhere. */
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
function chooseNeedles(expression: Expression, terminator: number): Needle[] | undefined {
  const runs = runsOf(expression).filter(canMatch);
  const whole = wholeRuns(runs, terminator);
  const needles =
    whole?.every(({ exact }) => exact) && costOf(whole) < REGEX_COST
      ? whole
      : cheapest([requiredByRuns(runs, terminator), requiredByRuns(runsOf(expression, 0), terminator)]);
  return needles && [...needles, ...needlesForOmitted(needles)];
}
