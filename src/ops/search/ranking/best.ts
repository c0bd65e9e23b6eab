import type { Signal, Weights } from "./signals.ts";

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
export async function bestRows(
  rows: Uint32Array,
  count: number,
  signals: readonly Signal[],
  weights: Weights,
): Promise<number[]> {
  const scores = new Float64Array(rows.length);
  for (const { name, value, upperBound = value } of signals) {
    const weight = weights[name];
    for (let i = 0; i < rows.length; i++) scores[i] += weight * upperBound(rows[i]);
  }
  const costly = signals.filter(({ upperBound }) => upperBound).sort((a, b) => weights[b.name] - weights[a.name]);
  /** Replaces each upper bound with the signal's real value, heaviest first, and stops once the sum is below `least`. */
  const canReach = (i: number, least: number): boolean => {
    let most = scores[i];
    for (const { name, value, upperBound = value } of costly) {
      most += weights[name] * (value(rows[i]) - upperBound(rows[i]));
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
    for (const i of contenders) scores[i] = scoreOf(rows[i], signals, weights);
    best = best
      .concat(contenders)
      .sort((a, b) => compare(scores, a, b))
      .slice(0, count);
  }
  return best.map((i) => rows[i]);
}

/** The `count` of some ascending rows with the greatest keys, greatest first. */
export function greatestRows(rows: Uint32Array, count: number, keyOf: (row: number) => number): number[] {
  const keys = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) keys[i] = keyOf(rows[i]);
  return new MaxHeap(keys)
    .take(count)
    .sort((a, b) => compare(keys, a, b))
    .map((i) => rows[i]);
}

function scoreOf(row: number, signals: readonly Signal[], weights: Weights): number {
  return signals.reduce((sum, { name, value }) => sum + weights[name] * value(row), 0);
}

/** The points that each signal gave one of the best rows, without those that gave none. */
export function pointsOf(row: number, signals: readonly Signal[], weights: Weights): Record<string, number> {
  const points = signals.map(({ name, value }) => [name, Math.round(100 * weights[name] * value(row)) / 100] as const);
  return Object.fromEntries(points.filter(([, amount]) => amount !== 0));
}
