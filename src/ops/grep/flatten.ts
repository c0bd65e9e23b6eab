/** What is used of an async generator of lists. */
export interface Batches<Item> {
  next(): Promise<IteratorResult<readonly Item[], unknown>>;
  return(): Promise<unknown>;
}

/** The items of batches, one by one. An async generator would spend several turns of the microtask queue on each. */
export function flatten<Item>(batches: Batches<Item>): AsyncIterableIterator<Item> {
  let batch: readonly Item[] = [];
  let next = 0;
  let refilling: Promise<boolean> | undefined;
  const refill = async (): Promise<boolean> => {
    try {
      const { done, value } = await batches.next();
      [batch, next] = [done ? [] : value, 0];
      return !done;
    } finally {
      refilling = undefined;
    }
  };
  const iterator: AsyncIterableIterator<Item> = {
    [Symbol.asyncIterator]: () => iterator,
    next() {
      if (next < batch.length) return Promise.resolve({ done: false, value: batch[next++] });
      refilling ??= refill();
      return refilling.then((hasMore) => (hasMore ? iterator.next() : { done: true, value: undefined }));
    },
    async return() {
      batch = [];
      await batches.return();
      return { done: true, value: undefined };
    },
  };
  return iterator;
}
