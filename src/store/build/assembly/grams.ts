// The blocks that have each gram.
import { GRAM_COUNT } from "../../segment/format";
import { allocate, allocateZeroed } from "./arena";
import { append, LIST_BYTES, startList } from "./list";

/** Filled by the caller from segment/grams.ts. */
export const SYMBOLS = memory.data(256);
export const MARK_NUMBERS = memory.data(256);

let lists: usize = 0;

export function resetGrams(): void {
  lists = allocateZeroed(4 * GRAM_COUNT);
}

/** A gram's list, or 0. */
export function listOf(gram: u32): usize {
  return load<u32>(lists + 4 * gram);
}

export function addGram(gram: u32, block: u32): void {
  let list = listOf(gram);
  if (list !== 0) {
    inline.always(append(list, block));
    return;
  }
  list = allocate(LIST_BYTES);
  startList(list, block);
  store<u32>(lists + 4 * gram, list);
}
