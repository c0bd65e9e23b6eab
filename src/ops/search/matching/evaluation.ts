import type { Audience } from "../../../base/errors.ts";
import { OutlineLookup } from "../../../corpus/outlines.ts";
import { omissionsOf } from "../../../corpus/rows.ts";
import { below, isEmpty, masked, within } from "../../../corpus/scopes.ts";
import type { Corpus } from "../../../model/corpus.ts";
import type { Omission } from "../../../model/page.ts";
import type { Scope } from "../../../model/store.ts";
import { type Condition, type Filter, leavesOf, type Query } from "../../../query/query.ts";
import { applyFilter, complaintsOf, withRepositoriesAsked } from "../paths/filters.ts";
import { type PathTable, pathTableOf } from "../paths/path-table.ts";
import { type Join, joinsOf } from "./joins.ts";
import { Level } from "./level.ts";
import { Lookup } from "./lookup.ts";
import { SHORT_NAME_CHARS } from "./parts.ts";
import { RegionFilter } from "./region-filter.ts";
import { Symbols } from "./symbols.ts";
import { TermMatches, type TermOptions } from "./term-matches.ts";

/** How many bytes of files that have no outline yet a query may parse for the sake of its order. */
const PARSING_BUDGET = 3_000_000;

type Group = Extract<Condition, { kind: "and" | "or" }>;
type Anywhere = Extract<Condition, { kind: "anywhere" }>;

/** The steps of an `and`, cheapest first. Each looks only at the rows that the earlier ones left. */
const Cost = { filter: 0, name: 1, excludedName: 2, literal: 3, shortName: 4, regex: 5 } as const;

/** By its length, how many more files hold a name inside a word than as one, roughly. */
const PARTS_PER_WORD = [0, 0, 0, 8, 3, 2];

/** Among terms of one kind the one goes first that likely leaves the fewest rows. */
function costOf({ key, isExcluded, term, wordRows }: TermMatches): number {
  const { length } = term.text;
  const asName = length <= SHORT_NAME_CHARS ? "shortName" : isExcluded ? "excludedName" : "name";
  const asText = term.form === "regex" ? "regex" : "literal";
  // The order of short names shows in what is known of their lines, so it must not rest on files that are no hits.
  const commonness = key && length > SHORT_NAME_CHARS ? (wordRows + 10) * (PARTS_PER_WORD[length] ?? 1) : 1;
  return Cost[key ? asName : asText] + 1 - 1 / (commonness + 1 / (1 + length));
}

/** One query, held against the rows of one corpus. */
export class Evaluation {
  readonly corpus: Corpus;
  readonly query: Query;
  readonly manner: TermOptions;
  readonly paths: PathTable;
  readonly lookup: Lookup;
  /** For the order and for context, which can do without some files' definitions. */
  readonly outlines: OutlineLookup;
  /** For `sym:` and `in:`, which cannot. */
  readonly allOutlines: OutlineLookup;
  readonly confinement: RegionFilter | undefined;
  readonly #signal: AbortSignal | undefined;
  /** The terms that count for a file, in the order typed. */
  readonly terms: readonly TermMatches[];
  /** The filters that count for a file. */
  readonly filters: Filter[] = [];
  readonly #evidence = new Map<Condition, TermMatches>();
  /** The rows of each filter, and of each `anywhere` that has been worked out. */
  readonly #filtered = new Map<Condition, Uint8Array>();
  readonly #joins = new Map<Group, Join[]>();

  constructor(corpus: Corpus, query: Query, manner: TermOptions, signal: AbortSignal | undefined) {
    this.corpus = corpus;
    this.query = query;
    this.manner = manner;
    this.paths = pathTableOf(corpus);
    this.outlines = new OutlineLookup(corpus, signal, PARSING_BUDGET);
    this.allOutlines = new OutlineLookup(corpus, signal);
    this.confinement =
      query.settings.in && new RegionFilter(query.settings.in, corpus.snapshot, this.allOutlines, signal);
    this.lookup = new Lookup(corpus, this.paths, this.confinement, signal);
    this.#signal = signal;
    for (const { leaf, isExcluded } of leavesOf(query.condition)) {
      if (leaf.kind === "filter" && !isExcluded) this.filters.push(leaf);
      if (leaf.kind === "term") this.#evidence.set(leaf, new TermMatches(leaf, isExcluded, manner, this.paths.end));
      else this.#filtered.set(leaf, applyFilter(leaf, corpus));
    }
    this.terms = [...this.#evidence.values()].filter(({ isExcluded }) => !isExcluded);
  }

  /** Why each filter that matches no file does not. Excluding a kind of file of which there is none is no mistake. */
  complaints(audience: Audience | undefined): string[] {
    return [...this.#filtered].flatMap(([leaf, levels]) => {
      if (leaf.kind !== "filter" || (leaf.field === "is" && !this.filters.includes(leaf))) return [];
      return complaintsOf(leaf, this.corpus, levels, audience);
    });
  }

  /** What could not be searched, and what could not be parsed if more than the order depends on that. */
  async omissions(): Promise<Omission[]> {
    const needsOutlines = this.manner.isConfined || [...this.#evidence.values()].some(({ term }) => term.isSymbol);
    const unparsed = needsOutlines ? (await this.allOutlines.faults(this.corpus.scope)).omissions : [];
    return [...omissionsOf(withRepositoriesAsked(this.corpus, this.query.condition)), ...unparsed];
  }

  get mayHaveTypos(): boolean {
    return this.terms.some(({ allowedEdits }) => allowedEdits > 0);
  }

  /** Per row, how well it matches without typos. */
  direct(): Promise<Uint8Array> {
    return this.#levels(this.query.condition, this.corpus.scope, false);
  }

  /** Per row that is no direct match, how well it matches with typos. */
  async typos(direct: Uint8Array): Promise<Uint8Array> {
    if (!this.mayHaveTypos) return new Uint8Array(direct.length);
    return this.#levels(this.query.condition, below(this.corpus.scope, direct, 1), true);
  }

  /** The terms and filters by which a direct match is one. Those of an alternative that fails are not among them. */
  reasonsFor(row: number): { terms: TermMatches[]; filters: Filter[] } {
    const leaves = this.#holding(this.query.condition, row) ?? [];
    return {
      terms: leaves.flatMap((leaf) => this.#evidence.get(leaf) ?? []),
      filters: leaves.filter((leaf) => leaf.kind === "filter"),
    };
  }

  /** Undefined if the condition fails. */
  #holding(condition: Condition, row: number): Condition[] | undefined {
    if (condition.kind === "not") return this.#holding(condition.of, row) ? undefined : [];
    if (condition.kind !== "and" && condition.kind !== "or") {
      const levels = this.#evidence.get(condition)?.level ?? this.#filtered.get(condition);
      return levels?.[row] ? [condition] : undefined;
    }
    const held = condition.of.map((part) => this.#holding(part, row)).filter((leaves) => leaves !== undefined);
    return held.length >= (condition.kind === "and" ? condition.of.length : 1) ? held.flat() : undefined;
  }

  /** A new array, which is 0 outside the scope. */
  async #levels(condition: Condition, scope: Scope, withTypos: boolean): Promise<Uint8Array> {
    if (isEmpty(scope)) return new Uint8Array(this.paths.end);
    switch (condition.kind) {
      case "filter":
        return within(scope, this.#filtered.get(condition) as Uint8Array);
      case "term":
        return this.#term(this.#evidence.get(condition) as TermMatches, scope, withTypos);
      case "and":
        return this.#all(condition, scope, withTypos);
      case "or":
        return this.#any(condition, scope, withTypos);
      case "anywhere":
        return this.#anywhere(condition, scope, withTypos);
      case "not": {
        const levels = await this.#levels(condition.of, scope, withTypos);
        for (let row = scope.start; row < scope.end; row++) levels[row] = levels[row] === 0 ? Level.word : 0;
        return within(scope, levels);
      }
    }
  }

  async #anywhere(condition: Anywhere, scope: Scope, withTypos: boolean): Promise<Uint8Array> {
    const isOfRepository = condition.unit === "repo";
    const levels = await this.#levels(condition.of, isOfRepository ? this.corpus.scope : scope, withTypos);
    for (const { start, end } of isOfRepository ? this.corpus.repositories : []) {
      if (levels.subarray(start, end).some(Boolean)) levels.fill(Level.word, start, end);
    }
    this.#filtered.set(condition, levels);
    return within(scope, levels);
  }

  async #term(evidence: TermMatches, scope: Scope, withTypos: boolean): Promise<Uint8Array> {
    const fresh = evidence.coverage.claim(scope);
    if (!isEmpty(fresh)) await this.#find(evidence, fresh);
    if (withTypos && evidence.allowedEdits > 0) {
      const wanting = below(scope, evidence.level, Level.part);
      if (!isEmpty(wanting)) await this.lookup.typos(evidence, wanting);
    }
    return within(scope, evidence.level);
  }

  async #find(evidence: TermMatches, scope: Scope): Promise<void> {
    const symbolsIn = (outlines: OutlineLookup): Symbols =>
      new Symbols(outlines, this.corpus.snapshot.rows.paths, this.#signal);
    if (evidence.term.isSymbol) return symbolsIn(this.allOutlines).matching(evidence, scope);
    await this.lookup.direct(evidence, scope);
    if (!evidence.isStrict && evidence.searchesContent && evidence.searchesPaths)
      await symbolsIn(this.outlines).qualified(evidence, scope, Level.style);
  }

  async #all(group: Group, whole: Scope, withTypos: boolean): Promise<Uint8Array> {
    let scope = whole;
    let worst = within(scope, new Uint8Array(this.paths.end).fill(Level.word));
    const narrowBy = async (part: Condition): Promise<void> => {
      const levels = await this.#levels(part, scope, withTypos);
      for (let row = scope.start; row < scope.end; row++) if (worst[row] < levels[row]) levels[row] = worst[row];
      worst = levels;
      scope = masked(scope, worst);
    };
    const searched = group.of.filter((part) => this.#cost(part) > Cost.filter);
    for (const part of group.of) if (!searched.includes(part)) await narrowBy(part);
    if (isEmpty(scope)) return worst;
    await this.#lookUpWords(group, scope, withTypos);
    for (const part of searched.sort((a, b) => this.#cost(a) - this.#cost(b))) await narrowBy(part);
    return worst;
  }

  async #any(group: Group, scope: Scope, withTypos: boolean): Promise<Uint8Array> {
    const best = new Uint8Array(this.paths.end);
    for (const part of group.of) {
      const levels = await this.#levels(part, scope, withTypos);
      for (let row = scope.start; row < scope.end; row++) if (best[row] < levels[row]) best[row] = levels[row];
    }
    return best;
  }

  /** Each name of a group as a whole word, and its neighbours as one, all at once. */
  async #lookUpWords(group: Group, scope: Scope, withTypos: boolean): Promise<void> {
    const { lookup } = this;
    const joins = this.#joins.get(group) ?? joinsOf(group.of, this.#evidence);
    this.#joins.set(group, joins);
    const terms = group.of.flatMap((part) => this.#evidence.get(part) ?? []).filter(({ term }) => !term.isSymbol);
    await Promise.all([
      ...terms.map((term) => lookup.wholeWords(term, scope)),
      ...joins.map((join) => lookup.join(join, join.coverage.claim(scope))),
      ...joins.map((join) => withTypos && join.allowedEdits > 0 && lookup.joinTypos(join, scope)),
    ]);
  }

  #cost(condition: Condition): number {
    const terms = leavesOf(condition).flatMap(({ leaf }) => this.#evidence.get(leaf) ?? []);
    return Math.max(Cost.filter, ...terms.map(costOf));
  }
}
