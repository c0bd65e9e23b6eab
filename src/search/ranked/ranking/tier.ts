import { rowsOf } from "../../scopes.ts";
import type { Evaluation } from "../matching/evaluation.ts";
import { bestRows, pointsOf } from "./best.ts";
import type { ExactText } from "./exact-text.ts";
import { PATH_WEIGHTS, signalsOf, TEXT_WEIGHTS } from "./signals.ts";

/** A row that is on the page. */
export interface Placed {
  readonly row: number;
  readonly level: number;
  /** The points that each signal gave it. */
  explain(): Record<string, number>;
}

/** The direct matches of a query, or its typo matches: rows that are ranked against each other. */
export class Tier {
  readonly levels: Uint8Array;
  /** Ascending. */
  readonly rows: Uint32Array;

  constructor(levels: Uint8Array) {
    this.levels = levels;
    this.rows = rowsOf(levels);
  }

  get size(): number {
    return this.rows.length;
  }

  /** The rows from one rank up to another, best first. */
  async ranked(evaluation: Evaluation, exactText: ExactText, from: number, to: number): Promise<Placed[]> {
    if (from >= this.size) return [];
    const { isPathOnly } = evaluation.manner;
    const isListing = isPathOnly && evaluation.terms.length === 0;
    const signals = isListing ? [] : signalsOf(evaluation, this.levels, exactText);
    const weights = isPathOnly ? PATH_WEIGHTS : TEXT_WEIGHTS;
    const best = await bestRows(this.rows, Math.min(to, this.size), signals, weights);
    return best
      .slice(from)
      .map((row) => ({ row, level: this.levels[row], explain: () => pointsOf(row, signals, weights) }));
  }
}
