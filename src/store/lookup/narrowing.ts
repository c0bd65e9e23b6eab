import type { Fragment, Plan } from "../../model/plan.ts";
import { countOf, intersect, keepWithin, NO_LINES, type Ranges } from "../postings/line-set.ts";
import { GramList } from "../postings/postings.ts";
import { NON_ASCII_FEATURE } from "../segment/format.ts";
import { featureOfLength, featureOfMarks } from "../segment/grams.ts";
import type { Segment } from "../segment/segment.ts";
import {
  BlockCandidates,
  POSTING_COST,
  READ_COST,
  TEXT_BLOCK_COST,
  VOCABULARY_BLOCK_COST,
} from "./block-candidates.ts";
import { FragmentLookup } from "./fragment-lookup.ts";

/** A step may cost this share of reading all lines that are left: it may rule out few, and reading can use all cores. */
const MAX_COST_SHARE = 0.5;

/** Part of the work on a condition. It gives the lines that are left, or the next part now that its cost is known. */
interface Step {
  readonly cost: number;
  /** The share of lines that it is expected not to rule out. */
  readonly keeps?: number;
  run(lines: Ranges): Ranges | Step;
}

const KEEP_ALL: Step = { cost: Number.POSITIVE_INFINITY, run: (lines) => lines };

function readingCost({ facts }: Segment, lines: Ranges): number {
  const count = countOf(lines);
  return TEXT_BLOCK_COST * Math.min(facts.textBlocks, lines.length / 2 + (count * facts.textBlocks) / facts.lines);
}

function featureStep(segment: Segment, feature: number | undefined): Step {
  if (feature === undefined) return KEEP_ALL;
  const list = new GramList(segment, { first: feature, last: feature });
  return {
    cost: list.size && READ_COST + 16 * list.size * POSTING_COST,
    // Blocks that are left by other steps have a feature far more often than the rest.
    keeps: Math.min(1, list.size / (segment.facts.textBlocks + 1)) ** (1 / 4),
    run(lines) {
      const { textLines } = segment.text;
      const found = list.within(Uint32Array.of(0, segment.facts.textBlocks));
      for (let i = 0; i < found.length; i++) found[i] = textLines[found[i]];
      return intersect(lines, found);
    },
  };
}

function fragmentStep(segment: Segment, lookup: FragmentLookup): Step {
  const choice = new BlockCandidates(segment, lookup.constraints);
  const scanStep = (blocks: Uint32Array): Step => ({
    cost: blocks.length * VOCABULARY_BLOCK_COST,
    run() {
      const postings = lookup.postings(segment, blocks);
      return { cost: postings.size * POSTING_COST, run: (lines) => postings.within(lines) };
    },
  });
  return {
    cost: choice.cost / 16,
    run() {
      const blocks = choice.blocks();
      return blocks.length > 0 ? scanStep(lookup.prune(segment, blocks)) : NO_LINES;
    },
  };
}

function takeCheapest(steps: Step[]): Step | undefined {
  let cheapest = 0;
  for (let i = 1; i < steps.length; i++) if (steps[i].cost < steps[cheapest].cost) cheapest = i;
  return steps.splice(cheapest, 1)[0];
}

/** Narrows lines to those that may hold a plan. It takes the cheapest step first, and stops when reading is cheaper. */
export class Narrowing {
  readonly #plan: Plan;
  readonly #exact: boolean;
  readonly #lookups = new Map<Fragment, FragmentLookup>();

  constructor(plan: Plan, exact: boolean) {
    this.#plan = plan;
    this.#exact = exact;
  }

  apply(segment: Segment, lines: Ranges): Ranges {
    return this.#runAll(segment, this.#stepsOf(segment, this.#plan), lines);
  }

  #stepsOf(segment: Segment, plan: Plan): Step[] {
    switch (plan.kind) {
      case "all":
        return [];
      case "none":
        return [{ cost: 0, run: () => NO_LINES }];
      case "and":
        return plan.of.flatMap((part) => this.#stepsOf(segment, part));
      case "or":
        return [this.#unionStep(segment, plan.of)];
      case "fragment":
        return [fragmentStep(segment, this.#lookupOf(plan))];
      case "punctuation":
        return [featureStep(segment, featureOfMarks(plan.marks))];
      case "nonAscii":
        return [featureStep(segment, NON_ASCII_FEATURE)];
      case "length":
        return [featureStep(segment, featureOfLength(plan.atLeast))];
    }
  }

  #lookupOf(fragment: Fragment): FragmentLookup {
    const lookup = this.#lookups.get(fragment) ?? new FragmentLookup(fragment);
    this.#lookups.set(fragment, lookup);
    return lookup;
  }

  #unionStep(segment: Segment, plans: readonly Plan[]): Step {
    const branches = plans.map((plan) => this.#stepsOf(segment, plan));
    return {
      cost: branches.reduce((sum, steps) => sum + Math.min(...steps.map((step) => step.cost)), 0),
      run: (lines) => {
        const found: Ranges[] = [];
        for (const steps of branches) {
          const kept = this.#runAll(segment, steps, lines);
          if (kept === lines) return lines;
          if (kept.length > 0) found.push(kept);
        }
        return found.length > 1 ? keepWithin(segment.facts.lines, lines, found) : (found[0] ?? NO_LINES);
      },
    };
  }

  #runAll(segment: Segment, steps: Step[], start: Ranges): Ranges {
    let lines = start;
    let allowance: number | undefined;
    while (lines.length > 0) {
      const step = takeCheapest(steps);
      if (!step) break;
      allowance ??= MAX_COST_SHARE * readingCost(segment, lines);
      if (!this.#exact && step.cost > allowance * (1 - (step.keeps ?? 0))) continue;
      const result = step.run(lines);
      if (result instanceof Uint32Array) {
        lines = result;
        allowance = undefined;
      } else {
        steps.push(result);
      }
    }
    return lines;
  }
}
