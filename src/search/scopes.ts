import type { Scope } from "../model/store.ts";

export const isEmpty = ({ start, end }: Scope): boolean => start >= end;

export const includes = ({ start, end, mask }: Scope, row: number): boolean =>
  row >= start && row < end && mask?.[row] !== 0;

/** The rows in a scope's range that are not 0 in `mask`, with the range drawn tight around them. */
export function masked({ start, end }: Scope, mask: Uint8Array): Scope {
  while (start < end && mask[start] === 0) start++;
  while (start < end && mask[end - 1] === 0) end--;
  return { start, end, mask };
}

/** The rows of a scope whose value is below a limit. */
export function below(scope: Scope, values: Uint8Array, limit: number): Scope {
  const { start, end, mask } = scope;
  const kept = new Uint8Array(values.length);
  for (let row = start; row < end; row++) if (values[row] < limit && mask?.[row] !== 0) kept[row] = 1;
  return masked(scope, kept);
}

/** A copy of the values that is 0 outside a scope. */
export function within({ start, end, mask }: Scope, values: Uint8Array): Uint8Array {
  const kept = new Uint8Array(values.length);
  kept.set(values.subarray(start, end), start);
  if (mask) for (let row = start; row < end; row++) if (mask[row] === 0) kept[row] = 0;
  return kept;
}

/** The rows whose value is not 0, ascending. */
export function rowsOf(values: Uint8Array): Uint32Array {
  const rows = new Uint32Array(values.length);
  let count = 0;
  for (let row = 0; row < values.length; row++) if (values[row] !== 0) rows[count++] = row;
  return rows.subarray(0, count);
}

/** Remembers which rows something was looked for in, so that a wider search pays only for the rest. */
export class Coverage {
  readonly #covered: Uint8Array;
  #count = 0;

  constructor(size: number) {
    this.#covered = new Uint8Array(size);
  }

  countIn(range: Scope): number {
    const { length } = this.#covered;
    return range.start === 0 && range.end >= length
      ? this.#count
      : countIn({ start: 0, end: length, mask: this.#covered }, range);
  }

  /** The rows of a scope that no earlier call was given. */
  claim(scope: Scope): Scope {
    const covered = this.#covered;
    const fresh = this.#count === 0 ? scope : below(scope, covered, 1);
    const { start, end, mask } = fresh;
    let count = 0;
    for (let row = start; row < end; row++) {
      if (mask && mask[row] === 0) continue;
      covered[row] = 1;
      count++;
    }
    this.#count += count;
    return fresh;
  }
}

/** How many rows of a scope lie in a range. */
export function countIn({ start, end, mask }: Scope, range: Scope = { start, end }): number {
  const [from, to] = [Math.max(start, range.start), Math.min(end, range.end)];
  if (!mask) return Math.max(0, to - from);
  let count = 0;
  for (let row = from; row < to; row++) if (mask[row] !== 0) count++;
  return count;
}
