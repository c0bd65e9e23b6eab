import type { Signal, Weights } from "./signals.ts";

/** Hands out positions by falling score, and equal ones in order, without sorting those that are never asked for. */
class Queue {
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

  take(): number {
    const { first } = this;
    this.#heap[0] = this.#heap[--this.size];
    this.#sink(0);
    return first;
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
 * The best `count` of some ascending rows, best first. Every row starts with the most that it can hope for, and the
 * costly signals are worked out only until no row's hope beats the last of the best. So the result is the head of the
 * full order, whatever `count` is.
 */
export async function bestRows(
  rows: Uint32Array,
  count: number,
  signals: readonly Signal[],
  weights: Weights,
): Promise<number[]> {
  const scores = new Float64Array(rows.length);
  for (const { name, value, hope = value } of signals) {
    const weight = weights[name];
    for (let i = 0; i < rows.length; i++) scores[i] += weight * hope(rows[i]);
  }
  const queue = new Queue(scores);
  let best: number[] = [];
  for (let batchSize = count; queue.size > 0; batchSize *= 2) {
    if (best.length === count && compare(scores, best[count - 1], queue.first) < 0) break;
    const batch = Array.from({ length: Math.min(batchSize, queue.size) }, () => queue.take());
    for (const signal of signals) await signal.prepare?.(batch.map((i) => rows[i]));
    for (const i of batch)
      scores[i] = signals.reduce((sum, { name, value }) => sum + weights[name] * value(rows[i]), 0);
    best = best
      .concat(batch)
      .sort((a, b) => compare(scores, a, b))
      .slice(0, count);
  }
  return best.map((i) => rows[i]);
}

/** The points that each signal gave one of the best rows, without those that gave none. */
export function pointsOf(row: number, signals: readonly Signal[], weights: Weights): Record<string, number> {
  const points = signals.map(({ name, value }) => [name, Math.round(100 * weights[name] * value(row)) / 100] as const);
  return Object.fromEntries(points.filter(([, amount]) => amount !== 0));
}
