import { masked, rowsOf } from "../../../corpus/scopes.ts";
import type { Definition } from "../../../model/definitions.ts";
import { type SortOptions, sortKeyOf } from "../../page.ts";
import type { Evaluation } from "../matching/evaluation.ts";
import { bestRows, greatestRows, pointsOf } from "./best.ts";
import { Definers } from "./definers.ts";
import { ExactText } from "./exact-text.ts";
import { bestDefined, PATH_WEIGHTS, signalsOf, TEXT_WEIGHTS } from "./signals.ts";

/** A row that is on the page. */
export interface RankedRow {
  readonly row: number;
  readonly level: number;
  /** Its best definition of the whole query. */
  readonly definition: Definition | undefined;
  /** If asked for, the points that each signal gave it. */
  readonly signals: Record<string, number> | undefined;
}

/** The direct matches of a query, or its typo matches: rows that are ranked against each other. */
export class Tier {
  readonly levels: Uint8Array;
  /** Ascending. */
  readonly rows: Uint32Array;
  readonly definers: Definers;
  /** Both tiers of a query share it. */
  readonly exactText: ExactText;
  readonly evaluation: Evaluation;

  private constructor(evaluation: Evaluation, levels: Uint8Array, exactText = new ExactText(evaluation)) {
    this.exactText = exactText;
    this.levels = levels;
    this.rows = rowsOf(levels);
    this.definers = new Definers(evaluation, masked(evaluation.corpus.scope, levels));
    this.evaluation = evaluation;
  }

  static async direct(evaluation: Evaluation): Promise<Tier> {
    const tier = new Tier(evaluation, await evaluation.direct());
    if (tier.#weighsDefinitions) await tier.definers.seekDirect();
    return tier;
  }

  /** The tier that follows that of the direct matches. */
  async typos(): Promise<Tier> {
    const tier = new Tier(this.evaluation, await this.evaluation.typos(this.levels), this.exactText);
    if (tier.#weighsDefinitions) await tier.definers.seekTypos();
    return tier;
  }

  /** A search of paths, comments or strings is not looking for a definition. */
  get #weighsDefinitions(): boolean {
    const { isPathOnly, settings } = this.evaluation.plan;
    return this.size > 0 && !isPathOnly && (settings.in ?? "code") === "code";
  }

  get size(): number {
    return this.rows.length;
  }

  /** The rows from one rank up to another, best first. */
  async ranked(from: number, to: number, options: SortOptions & { readonly explain?: boolean }): Promise<RankedRow[]> {
    if (from >= this.size) return [];
    const { evaluation } = this;
    const { isPathOnly } = evaluation.plan;
    const isListing = isPathOnly && evaluation.terms.length === 0;
    const signals = isListing ? [] : signalsOf(evaluation, this.levels, this.exactText, this.definers);
    const weights = isPathOnly ? PATH_WEIGHTS : TEXT_WEIGHTS;
    const count = Math.min(to, this.size);
    const keyOf = sortKeyOf(evaluation.corpus, options);
    const best = keyOf ? greatestRows(this.rows, count, keyOf) : await bestRows(this.rows, count, signals, weights);
    // Snippets need what the signals find, whatever gave the order.
    if (keyOf) for (const signal of signals) await signal.prepare?.(best.slice(from));
    return best.slice(from).map((row) => ({
      row,
      level: this.levels[row],
      definition: bestDefined(this.definers.in(row))?.definition,
      signals: options.explain ? pointsOf(row, signals, weights) : undefined,
    }));
  }
}
