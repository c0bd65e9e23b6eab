// Puts the matches of a query in order, and scores only as many of them as that takes.

import { masked, rowsOf } from "../../../corpus/scopes.ts";
import type { Definition } from "../../../model/definitions.ts";
import { type SortOptions, sortKeyOf } from "../../page.ts";
import type { Evaluation } from "../matching/evaluation.ts";
import { Definers } from "./definers.ts";
import { ExactText } from "./exact-text.ts";
import { bestDefined, signalsOf, type WeightedSignal } from "./signals.ts";

/** Covers the rounding error between two sums of the same points in different orders. */
const ROUNDING = 1e-9;

/** Hands out positions by falling score, and equal ones in order, without sorting those that are never asked for. */
class MaxHeap {
  readonly #scores: Float64Array;
  readonly #heap: Uint32Array;
  size: number;

  constructor(scores: Float64Array) {
    this.#scores = scores;
    this.size = scores.length;
    this.#heap = new Uint32Array(this.size);
    for (let i = 0; i < this.size; i++) this.#heap[i] = i;
    for (let i = (this.size >> 1) - 1; i >= 0; i--) this.#sink(i);
  }

  get first(): number {
    return this.#heap[0];
  }

  /** The first `count` positions, in any order. */
  take(count: number): number[] {
    const heap = this.#heap;
    if (count >= this.size) {
      const all = Array.from(heap.subarray(0, this.size));
      this.size = 0;
      return all;
    }
    return Array.from({ length: count }, () => {
      const { first } = this;
      heap[0] = heap[--this.size];
      this.#sink(0);
      return first;
    });
  }

  #sink(from: number): void {
    const heap = this.#heap;
    const item = heap[from];
    let at = from;
    for (let child = 2 * at + 1; child < this.size; child = 2 * at + 1) {
      if (child + 1 < this.size && compare(this.#scores, heap[child + 1], heap[child]) < 0) child++;
      if (compare(this.#scores, item, heap[child]) < 0) break;
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = item;
  }
}

const compare = (scores: Float64Array, a: number, b: number): number => scores[b] - scores[a] || a - b;

/**
 * The best `count` of some ascending rows, best first. Every row starts with an upper bound of its score, and the costly
 * signals are computed only until no remaining bound beats the worst row that is kept. So the result is the head of the
 * full order, whatever `count` is.
 */
async function bestRows(rows: Uint32Array, count: number, signals: readonly WeightedSignal[]): Promise<number[]> {
  const scores = new Float64Array(rows.length);
  for (const { weight, value, upperBound = value } of signals) {
    for (let i = 0; i < rows.length; i++) scores[i] += weight * upperBound(rows[i]);
  }
  const costly = signals.filter(({ upperBound }) => upperBound).sort((a, b) => b.weight - a.weight);
  /** Replaces each upper bound with the signal's real value, heaviest first, and stops once the sum is below `least`. */
  const canReach = (i: number, least: number): boolean => {
    let most = scores[i];
    for (const { weight, value, upperBound = value } of costly) {
      most += weight * (value(rows[i]) - upperBound(rows[i]));
      if (most < least - ROUNDING) return false;
    }
    return true;
  };
  const queue = new MaxHeap(scores);
  let best: number[] = [];
  for (let batchSize = count; queue.size > 0; batchSize *= 2) {
    const last = best.at(-1);
    if (last !== undefined && compare(scores, last, queue.first) < 0) break;
    const batch = queue.take(batchSize);
    for (const signal of signals) await signal.prepare?.(batch.map((i) => rows[i]));
    const contenders = last === undefined ? batch : batch.filter((i) => canReach(i, scores[last]));
    for (const i of contenders)
      scores[i] = signals.reduce((sum, { weight, value }) => sum + weight * value(rows[i]), 0);
    best = best
      .concat(contenders)
      .sort((a, b) => compare(scores, a, b))
      .slice(0, count);
  }
  return best.map((i) => rows[i]);
}

/** The `count` of some ascending rows with the greatest keys, greatest first. */
function greatestRows(rows: Uint32Array, count: number, keyOf: (row: number) => number): number[] {
  const keys = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) keys[i] = keyOf(rows[i]);
  return new MaxHeap(keys)
    .take(count)
    .sort((a, b) => compare(keys, a, b))
    .map((i) => rows[i]);
}

/** The points that each signal gave one of the best rows, without those that gave none. */
function pointsOf(row: number, signals: readonly WeightedSignal[]): Record<string, number> {
  const points = signals.map(({ name, weight, value }) => [name, Math.round(100 * weight * value(row)) / 100] as const);
  return Object.fromEntries(points.filter(([, amount]) => amount !== 0));
}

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
    const signals = signalsOf(evaluation, this.levels, this.exactText, this.definers);
    const count = Math.min(to, this.size);
    const keyOf = sortKeyOf(evaluation.corpus, options);
    const best = keyOf ? greatestRows(this.rows, count, keyOf) : await bestRows(this.rows, count, signals);
    // Snippets need what the signals find, whatever gave the order.
    if (keyOf) for (const signal of signals) await signal.prepare?.(best.slice(from));
    return best.slice(from).map((row) => ({
      row,
      level: this.levels[row],
      definition: bestDefined(this.definers.in(row))?.definition,
      signals: options.explain ? pointsOf(row, signals) : undefined,
    }));
  }
}
