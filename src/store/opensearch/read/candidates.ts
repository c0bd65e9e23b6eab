// Narrows the lines of packs to those that may hold a plan: the cheapest part first, until reading is cheaper.

import type { CharSet, Fragment, Plan } from "../../../model/plan.ts";
import { countOf, keepWithin, NO_LINES, type Ranges } from "../../postings/line-set.ts";
import { NumberList } from "../../segment/numbers.ts";
import { anyOf } from "../connection/searching.ts";
import { FEATURE, type Feature, wordOfFeature } from "../format/word-blocks.ts";
import type { Vocabulary } from "./vocabulary.ts";
import { clipped, MOST_ALTERNATIVES, queryOfLeaf, rarest } from "./word-queries.ts";

/** A page of text takes about as long to fetch and search as this many blocks of words. */
const BLOCKS_PER_PAGE = 2;
/** Each is a request, and more would rule out little. */
const MOST_CONDITIONS = 8;

type Leaf = Fragment | Feature;
type Lines = readonly Ranges[];

interface Step {
  /** In blocks that are still to be fetched. */
  readonly cost: number;
  run(lines: Lines): Promise<Lines>;
}

const KEEP_ALL: Step = { cost: 0, run: async (lines) => lines };

function classOf(set: CharSet): string {
  return `[${set.map((char, i) => `${i % 2 ? "-" : ""}\\u{${char.toString(16)}}`).join("")}]`;
}

/** A native regex is safe here: a sequence of character classes cannot backtrack. */
function testOf(leaves: readonly Leaf[]): (spelling: string) => boolean {
  const features = new Set(leaves.map((leaf) => leaf.kind !== "fragment" && wordOfFeature(leaf)));
  const sources = leaves.flatMap((leaf) => {
    if (leaf.kind !== "fragment") return [];
    const { chars, startsWord, endsWord } = clipped(leaf);
    return (startsWord ? "^" : "") + chars.map(classOf).join("") + (endsWord ? "$" : "");
  });
  const fragments = new RegExp(sources.join("|") || "[]", "u");
  return (spelling) => (spelling.startsWith(FEATURE) ? features.has(spelling) : fragments.test(spelling));
}

const isLeaf = (plan: Plan): plan is Leaf => !("of" in plan) && plan.kind !== "all" && plan.kind !== "none";

export class Candidates {
  readonly #vocabulary: Vocabulary;
  readonly #isExact: boolean;

  constructor(vocabulary: Vocabulary, isExact: boolean) {
    this.#vocabulary = vocabulary;
    this.#isExact = isExact;
  }

  async of(plan: Plan): Promise<Lines> {
    return this.#runAll([await this.#stepOf(plan)], this.#vocabulary.scope);
  }

  async #stepOf(plan: Plan): Promise<Step> {
    if (isLeaf(plan)) return this.#anyLeaf([plan]);
    if (plan.kind === "all") return KEEP_ALL;
    if (plan.kind === "none") return { cost: 0, run: async (lines) => lines.map(() => NO_LINES) };
    if (plan.kind === "or") return this.#union(plan.of);
    const parts = rarest(plan.of, MOST_CONDITIONS);
    const steps = await Promise.all(parts.map((part) => this.#stepOf(part)));
    return {
      cost: Math.min(...steps.map(({ cost }) => cost), steps[0]?.cost ?? 0),
      run: (lines) => this.#runAll(steps, lines),
    };
  }

  async #anyLeaf(leaves: readonly Leaf[]): Promise<Step> {
    if (leaves.some((leaf) => leaf.kind !== "fragment" && wordOfFeature(leaf) === undefined)) return KEEP_ALL;
    const lookup = await this.#vocabulary.find(anyOf(leaves.map(queryOfLeaf)));
    return {
      cost: lookup.remaining,
      run: async (lines) => {
        const [fits, lists] = [testOf(leaves), [] as NumberList[]];
        await lookup.gather((spelling, pack) => {
          if (lines[pack].length === 0 || !fits(spelling)) return undefined;
          lists[pack] ??= new NumberList();
          return lists[pack];
        });
        return this.#vocabulary.keep(lists, lines);
      },
    };
  }

  /** Alternatives that are single words share their requests. */
  async #union(plans: readonly Plan[]): Promise<Step> {
    const leaves = plans.filter(isLeaf);
    const steps: Step[] = [];
    for (let i = 0; i < leaves.length; i += MOST_ALTERNATIVES)
      steps.push(await this.#anyLeaf(leaves.slice(i, i + MOST_ALTERNATIVES)));
    for (const plan of plans) if (!isLeaf(plan)) steps.push(await this.#stepOf(plan));
    return {
      cost: steps.reduce((sum, { cost }) => sum + cost, 0),
      run: async (lines) => {
        const found: Lines[] = [];
        for (const step of steps) found.push(await step.run(lines));
        const listsOf = (i: number): Ranges[] => found.map((kept) => kept[i]).filter(({ length }) => length > 0);
        return this.#vocabulary.packs.map(({ facts }, i) =>
          listsOf(i).length > 0 ? keepWithin(facts.lines, lines[i], listsOf(i)) : NO_LINES,
        );
      },
    };
  }

  async #runAll(steps: readonly Step[], start: Lines): Promise<Lines> {
    let lines = start;
    for (const step of steps.toSorted((a, b) => a.cost - b.cost)) {
      const pages = this.#pagesOf(lines);
      if (pages === 0 || (!this.#isExact && step.cost > BLOCKS_PER_PAGE * pages)) break;
      lines = await step.run(lines);
    }
    return lines;
  }

  /** About how many pages hold these lines. */
  #pagesOf(lines: Lines): number {
    return this.#vocabulary.packs.reduce((sum, { facts, pageLines }, pack) => {
      const [ranges, pages] = [lines[pack], pageLines.length - 1];
      return sum + Math.min(pages, ranges.length / 2 + (countOf(ranges) * pages) / facts.lines);
    }, 0);
  }
}
