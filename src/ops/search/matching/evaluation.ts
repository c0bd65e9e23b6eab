import type { Audience } from "../../../base/errors.ts";
import { omissionsOf } from "../../../corpus/rows.ts";
import { below, isEmpty, masked, within } from "../../../corpus/scopes.ts";
import type { Corpus } from "../../../model/corpus.ts";
import type { Omission } from "../../../model/page.ts";
import type { Scope } from "../../../model/store.ts";
import { type Filter, leavesOf } from "../../../query/query.ts";
import { complaintsOf } from "../paths/filter-hints.ts";
import { applyFilter, withRepositoriesAsked } from "../paths/filters.ts";
import { type PathTable, pathTableOf } from "../paths/path-table.ts";
import { hasTypos, type Lookup, type PlanNode, type QueryPlan, Stage, type TermPlan, termsOf } from "../plan.ts";
import { type SearchContext, searchContextOf } from "./context.ts";
import { Level } from "./needle.ts";
import type { TermMatches } from "./term-matches.ts";
import { TermSearcher } from "./term-searcher.ts";

type Anywhere = Extract<PlanNode, { kind: "anywhere" }>;

/** By a name's length, how many times more files have it inside a word than as a whole word, roughly. */
const PARTS_PER_WORD = [0, 0, 0, 8, 3, 2];

/** A term's stage, plus a fraction by which the term of that stage that likely leaves the fewest rows goes first. */
function costOf({ term: { key, text, stage }, wordRows }: TermMatches): number {
  // The order of short names shows in what is known of their lines, so it must not rest on files that are no hits.
  const commonness = key && stage !== Stage.shortName ? (wordRows + 10) * (PARTS_PER_WORD[text.length] ?? 1) : 1;
  return stage + 1 - 1 / (commonness + 1 / (1 + text.length));
}

/** Whether it stands for several terms. The `and` around them runs it. */
const isShared = (lookup: Lookup): boolean => lookup.kind === "word" && lookup.terms.length > 1;

/** Walks one plan over the rows of one corpus, and gives each row the level at which it matches. */
export class Evaluation {
  readonly corpus: Corpus;
  readonly plan: QueryPlan;
  readonly paths: PathTable;
  readonly context: SearchContext;
  readonly searcher: TermSearcher;
  /** The terms that are not excluded, in the order typed. */
  readonly terms: readonly TermMatches[];
  /** The filters that are not excluded. */
  readonly filters: Filter[] = [];
  /** The levels of each filter, and of each `anywhere` that has been evaluated. */
  readonly #filtered = new Map<PlanNode, Uint8Array>();

  constructor(corpus: Corpus, plan: QueryPlan, signal: AbortSignal | undefined) {
    this.corpus = corpus;
    this.plan = plan;
    this.paths = pathTableOf(corpus);
    this.context = searchContextOf(corpus, plan.settings.in, signal);
    this.searcher = new TermSearcher(this.context, termsOf(plan.condition));
    this.terms = [...this.searcher.matches.values()].filter(({ term }) => !term.isExcluded);
    for (const { leaf, isExcluded } of leavesOf(plan.condition)) {
      if (leaf.kind !== "filter") continue;
      if (!isExcluded) this.filters.push(leaf);
      this.#filtered.set(leaf, applyFilter(leaf, corpus));
    }
  }

  /** A notice for each filter that matches no file. Excluding a kind of file of which there is none is no mistake. */
  complaints(audience: Audience | undefined): string[] {
    return [...this.#filtered].flatMap(([leaf, levels]) => {
      if (leaf.kind !== "filter" || (leaf.field === "is" && !this.filters.includes(leaf))) return [];
      return complaintsOf(leaf, this.corpus, levels, audience);
    });
  }

  /** What could not be searched, and what could not be parsed if more than the order depends on that. */
  async omissions(): Promise<Omission[]> {
    const { condition, settings } = this.plan;
    const needsOutlines = settings.in !== undefined || termsOf(condition).some(({ isSymbol }) => isSymbol);
    const unparsed = needsOutlines ? (await this.context.allOutlines.faults(this.corpus.scope)).omissions : [];
    return [...omissionsOf(withRepositoriesAsked(this.corpus, condition)), ...unparsed];
  }

  get mayHaveTypos(): boolean {
    return this.terms.some(({ term }) => term.lookups.some(hasTypos));
  }

  /** Per row, how well it matches without typos. */
  direct(): Promise<Uint8Array> {
    return this.#levels(this.plan.condition, this.corpus.scope, false);
  }

  /** Per row that is no direct match, how well it matches with typos. */
  async typos(direct: Uint8Array): Promise<Uint8Array> {
    if (!this.mayHaveTypos) return new Uint8Array(direct.length);
    return this.#levels(this.plan.condition, below(this.corpus.scope, direct, 1), true);
  }

  /** The terms and filters that make a row a direct match. Those of an alternative that fails are not among them. */
  reasonsFor(row: number): { terms: TermMatches[]; filters: Filter[] } {
    const leaves = this.#matchingLeaves(this.plan.condition, row) ?? [];
    return {
      terms: leaves.flatMap((leaf) => (leaf.kind === "term" ? this.searcher.matchesOf(leaf) : [])),
      filters: leaves.filter((leaf) => leaf.kind === "filter"),
    };
  }

  /** Undefined if the node does not match. */
  #matchingLeaves(node: PlanNode, row: number): PlanNode[] | undefined {
    if (node.kind === "not") return this.#matchingLeaves(node.of, row) ? undefined : [];
    if (node.kind !== "and" && node.kind !== "or") {
      const levels = node.kind === "term" ? this.searcher.matchesOf(node).level : this.#filtered.get(node);
      return levels?.[row] ? [node] : undefined;
    }
    const matching = node.of.map((part) => this.#matchingLeaves(part, row)).filter((leaves) => leaves !== undefined);
    return matching.length >= (node.kind === "and" ? node.of.length : 1) ? matching.flat() : undefined;
  }

  /** A new array, which is 0 outside the scope. */
  async #levels(node: PlanNode, scope: Scope, withTypos: boolean): Promise<Uint8Array> {
    if (isEmpty(scope)) return new Uint8Array(this.paths.end);
    switch (node.kind) {
      case "filter":
        return within(scope, this.#filtered.get(node) as Uint8Array);
      case "term":
        return this.#term(node, scope, withTypos);
      case "and":
        return this.#all(node.of, scope, withTypos);
      case "or":
        return this.#any(node.of, scope, withTypos);
      case "anywhere":
        return this.#anywhere(node, scope, withTypos);
      case "not": {
        const levels = await this.#levels(node.of, scope, withTypos);
        for (let row = scope.start; row < scope.end; row++) levels[row] = levels[row] === 0 ? Level.word : 0;
        return within(scope, levels);
      }
    }
  }

  async #anywhere(node: Anywhere, scope: Scope, withTypos: boolean): Promise<Uint8Array> {
    const isOfRepository = node.unit === "repo";
    const levels = await this.#levels(node.of, isOfRepository ? this.corpus.scope : scope, withTypos);
    for (const { start, end } of isOfRepository ? this.corpus.repositories : []) {
      if (levels.subarray(start, end).some(Boolean)) levels.fill(Level.word, start, end);
    }
    this.#filtered.set(node, levels);
    return within(scope, levels);
  }

  async #term(term: TermPlan, scope: Scope, withTypos: boolean): Promise<Uint8Array> {
    const { searcher } = this;
    const matches = searcher.matchesOf(term);
    const lookups = term.lookups.filter((lookup) => !isShared(lookup));
    const fresh = matches.coverage.claim(scope);
    if (!isEmpty(fresh)) for (const lookup of lookups) await searcher.run(lookup, matches, fresh, false);
    if (withTypos && lookups.some(hasTypos)) {
      const unmatched = below(scope, matches.level, Level.part);
      if (!isEmpty(unmatched))
        for (const lookup of lookups.filter(hasTypos)) await searcher.run(lookup, matches, unmatched, true);
    }
    return within(scope, matches.level);
  }

  async #all(parts: readonly PlanNode[], whole: Scope, withTypos: boolean): Promise<Uint8Array> {
    let scope = whole;
    let worst = within(scope, new Uint8Array(this.paths.end).fill(Level.word));
    const narrowBy = async (part: PlanNode): Promise<void> => {
      const levels = await this.#levels(part, scope, withTypos);
      for (let row = scope.start; row < scope.end; row++) if (worst[row] < levels[row]) levels[row] = worst[row];
      worst = levels;
      scope = masked(scope, worst);
    };
    const searched = parts.filter((part) => this.#cost(part) > Stage.filter);
    for (const part of parts) if (!searched.includes(part)) await narrowBy(part);
    if (isEmpty(scope)) return worst;
    await this.#lookUpWords(parts, scope, withTypos);
    for (const part of searched.sort((a, b) => this.#cost(a) - this.#cost(b))) await narrowBy(part);
    return worst;
  }

  async #any(parts: readonly PlanNode[], scope: Scope, withTypos: boolean): Promise<Uint8Array> {
    const best = new Uint8Array(this.paths.end);
    for (const part of parts) {
      const levels = await this.#levels(part, scope, withTypos);
      for (let row = scope.start; row < scope.end; row++) if (best[row] < levels[row]) best[row] = levels[row];
    }
    return best;
  }

  /** Whole words are cheap and tell how common each name is, so those of an `and` are looked up first, and all at once. */
  async #lookUpWords(parts: readonly PlanNode[], scope: Scope, withTypos: boolean): Promise<void> {
    const words = [...new Set(parts.flatMap((part) => (part.kind === "term" ? part.lookups : [])))]
      .filter((lookup) => lookup.kind === "word")
      .sort((a, b) => a.terms.length - b.terms.length);
    const typos = withTypos ? words.filter((lookup) => isShared(lookup) && hasTypos(lookup)) : [];
    await Promise.all([
      ...words.map((lookup) => this.searcher.words(lookup, scope, false)),
      ...typos.map((lookup) => this.searcher.words(lookup, scope, true)),
    ]);
  }

  #cost(node: PlanNode): number {
    return Math.max(Stage.filter, ...termsOf(node).map((term) => costOf(this.searcher.matchesOf(term))));
  }
}
