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

// A query makes dozens of passes over all rows, and the processor would often guess a branch in them wrong. So these loops
// have none: `(0 - value) >>> 31` is 1 unless the value is 0, and with `>> 31` all bits are set.
function keepMasked(values: Uint8Array, mask: Uint8Array, start: number, end: number): void {
  for (let row = start; row < end; row++) values[row] &= (0 - mask[row]) >> 31;
}

/** The rows of a scope whose value is below a limit. */
export function below(scope: Scope, values: Uint8Array, limit: number): Scope {
  const { start, end, mask } = scope;
  const kept = new Uint8Array(values.length);
  for (let row = start; row < end; row++) kept[row] = (values[row] - limit) >>> 31;
  if (mask) keepMasked(kept, mask, start, end);
  return masked(scope, kept);
}

/** A copy of the values that is 0 outside a scope. */
export function within({ start, end, mask }: Scope, values: Uint8Array): Uint8Array {
  const kept = new Uint8Array(values.length);
  kept.set(values.subarray(start, end), start);
  if (mask) keepMasked(kept, mask, start, end);
  return kept;
}

let listed = new Uint32Array(0);

/** The rows whose value is not 0, ascending. */
export function rowsOf(values: Uint8Array): Uint32Array {
  if (listed.length <= values.length) listed = new Uint32Array(values.length + 1);
  const rows = listed;
  let count = 0;
  for (let row = 0; row < values.length; row++) {
    rows[count] = row;
    count += (0 - values[row]) >>> 31;
  }
  return rows.slice(0, count);
}

/** Ascending. */
export const rowsOfScope = (scope: Scope): Uint32Array => rowsOf(within(scope, new Uint8Array(scope.end).fill(1)));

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
    if (mask) for (let row = start; row < end; row++) covered[row] |= (0 - mask[row]) >>> 31;
    else covered.fill(1, start, end);
    this.#count += countIn(fresh);
    return fresh;
  }
}

/** How many rows of a scope lie in a range. */
export function countIn({ start, end, mask }: Scope, range: Scope = { start, end }): number {
  const [from, to] = [Math.max(start, range.start), Math.min(end, range.end)];
  if (!mask) return Math.max(0, to - from);
  let count = 0;
  for (let row = from; row < to; row++) count += (0 - mask[row]) >>> 31;
  return count;
}
