/** Neighbouring items in groups, each of which ends once its sizes reach a limit. */
export function* groupsOf<T>(items: readonly T[], sizeOf: (item: T) => number, limit: number): Generator<T[]> {
  for (let start = 0, end = 0; start < items.length; start = end) {
    for (let size = 0; end < items.length && size < limit; end++) size += sizeOf(items[end]);
    yield items.slice(start, end);
  }
}
