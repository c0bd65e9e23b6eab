import type { CharSet, Fragment, Plan } from "../../../model/plan.ts";
import { countOf, keepWithin, NO_LINES, type Ranges } from "../../postings/line-set.ts";
import { NumberList } from "../../segment/numbers.ts";
import { allOf, among, anyOf, type Cluster, type DslQuery, search, searchAll } from "../connection/cluster.ts";
import type { Pack } from "../format/blobs.ts";
import { FEATURE, type Feature, readBlock, wordOfFeature } from "../format/word-blocks.ts";
import { clipped, MAX_ALTERNATIVES, queryOfLeaf, rarest } from "./word-queries.ts";

/** Most lookups find fewer blocks, and so take one request. */
const FIRST_BLOCKS = 200;

interface Hit {
  readonly sort: readonly [pack: string, block: number];
  readonly fields: { readonly data: readonly [string] };
}

/** Gives the list that is to take the lines of a word in a pack, if the word is wanted. */
type Gatherer = (spelling: string, pack: number) => NumberList | undefined;

/** The blocks that a query finds, of which the first have come. */
interface FoundBlocks {
  /** How many are still to be fetched. */
  readonly remaining: number;
  gather(gatherer: Gatherer): Promise<void>;
}

/** The words of some packs, in those that have any lines of a scope. */
export class Vocabulary {
  readonly packs: readonly Pack[];
  /** Per pack. */
  readonly scope: readonly Ranges[];
  readonly #cluster: Cluster;
  readonly #signal: AbortSignal | undefined;
  readonly #positions = new Map<string, number>();

  constructor(cluster: Cluster, packs: readonly Pack[], scope: readonly Ranges[], signal: AbortSignal | undefined) {
    this.#cluster = cluster;
    this.packs = packs;
    this.scope = scope;
    this.#signal = signal;
    for (const [i, { name }] of packs.entries()) if (scope[i].length > 0) this.#positions.set(name, i);
  }

  async find(words: DslQuery): Promise<FoundBlocks> {
    if (this.#positions.size === 0) return { remaining: 0, async gather() {} };
    const [cluster, options] = [this.#cluster, { signal: this.#signal }];
    const body = {
      query: allOf([words, among("pack", [...this.#positions.keys()])]),
      sort: ["pack", "block"],
      stored_fields: "_none_",
      docvalue_fields: ["data"],
    };
    const { hits } = await search<Hit>(
      cluster,
      "words",
      { ...body, size: FIRST_BLOCKS, track_total_hits: true },
      options,
    );
    const remaining = (hits.total?.value ?? 0) - hits.hits.length;
    return {
      remaining,
      gather: async (gatherer) => {
        this.#read(hits.hits, gatherer);
        if (remaining === 0) return;
        for await (const more of searchAll<Hit>(cluster, "words", body, options, hits.hits.at(-1)))
          this.#read(more, gatherer);
      },
    };
  }

  /** Per pack, those of the lines `within` that are in its list. */
  keep(lists: readonly (NumberList | undefined)[], within = this.scope): Ranges[] {
    return this.packs.map(({ facts }, i) => {
      const list = lists[i];
      return list && within[i].length > 0 ? keepWithin(facts.lines, within[i], [list.view()]) : NO_LINES;
    });
  }

  #read(hits: readonly Hit[], gatherer: Gatherer): void {
    for (const { sort, fields } of hits) {
      const pack = this.#positions.get(sort[0]) as number;
      readBlock(fields.data[0], (spelling) => gatherer(spelling, pack));
    }
  }
}

/** A page of text takes about as long to fetch and search as this many blocks of words. */
const BLOCKS_PER_PAGE = 2;
/** Each is a request, and more would rule out little. */
const MAX_CONDITIONS = 8;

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

/** Narrows the lines of a vocabulary's scope to those that may hold a plan: the cheapest part first, until reading is cheaper. */
export async function candidateLines(vocabulary: Vocabulary, whole: Plan, isExact: boolean): Promise<Lines> {
  async function stepOf(plan: Plan): Promise<Step> {
    if (isLeaf(plan)) return anyLeaf([plan]);
    if (plan.kind === "all") return KEEP_ALL;
    if (plan.kind === "none") return { cost: 0, run: async (lines) => lines.map(() => NO_LINES) };
    if (plan.kind === "or") return union(plan.of);
    const parts = rarest(plan.of, MAX_CONDITIONS);
    const steps = await Promise.all(parts.map((part) => stepOf(part)));
    return {
      cost: Math.min(...steps.map(({ cost }) => cost), steps[0]?.cost ?? 0),
      run: (lines) => runAll(steps, lines),
    };
  }

  async function anyLeaf(leaves: readonly Leaf[]): Promise<Step> {
    if (leaves.some((leaf) => leaf.kind !== "fragment" && wordOfFeature(leaf) === undefined)) return KEEP_ALL;
    const lookup = await vocabulary.find(anyOf(leaves.map(queryOfLeaf)));
    return {
      cost: lookup.remaining,
      run: async (lines) => {
        const [fits, lists] = [testOf(leaves), [] as NumberList[]];
        await lookup.gather((spelling, pack) => {
          if (lines[pack].length === 0 || !fits(spelling)) return undefined;
          lists[pack] ??= new NumberList();
          return lists[pack];
        });
        return vocabulary.keep(lists, lines);
      },
    };
  }

  /** Alternatives that are single words share their requests. */
  async function union(plans: readonly Plan[]): Promise<Step> {
    const leaves = plans.filter(isLeaf);
    const steps: Step[] = [];
    for (let i = 0; i < leaves.length; i += MAX_ALTERNATIVES)
      steps.push(await anyLeaf(leaves.slice(i, i + MAX_ALTERNATIVES)));
    for (const plan of plans) if (!isLeaf(plan)) steps.push(await stepOf(plan));
    return {
      cost: steps.reduce((sum, { cost }) => sum + cost, 0),
      run: async (lines) => {
        const found: Lines[] = [];
        for (const step of steps) found.push(await step.run(lines));
        const listsOf = (i: number): Ranges[] => found.map((kept) => kept[i]).filter(({ length }) => length > 0);
        return vocabulary.packs.map(({ facts }, i) =>
          listsOf(i).length > 0 ? keepWithin(facts.lines, lines[i], listsOf(i)) : NO_LINES,
        );
      },
    };
  }

  async function runAll(steps: readonly Step[], start: Lines): Promise<Lines> {
    let lines = start;
    for (const step of steps.toSorted((a, b) => a.cost - b.cost)) {
      const pages = pagesOf(lines);
      if (pages === 0 || (!isExact && step.cost > BLOCKS_PER_PAGE * pages)) break;
      lines = await step.run(lines);
    }
    return lines;
  }

  /** About how many pages hold these lines. */
  function pagesOf(lines: Lines): number {
    return vocabulary.packs.reduce((sum, { facts, pageLines }, pack) => {
      const [ranges, pages] = [lines[pack], pageLines.length - 1];
      return sum + Math.min(pages, ranges.length / 2 + (countOf(ranges) * pages) / facts.lines);
    }, 0);
  }

  return runAll([await stepOf(whole)], vocabulary.scope);
}
