// Sorts the words by key: a three-way quicksort on eight bytes at a time, which are kept beside each word so that
// comparing seldom leaves the array.
import { allocate, giveBack, touch } from "./arena";
import { writeKey } from "./unicode";
import { LENGTH, SPELLING, table, tableBits, wordCount } from "./words";

/** An item is those eight bytes, an entry and a key. A key is its length as a u16, then its bytes. */
export const ITEM_BYTES: usize = 16;
export const ENTRY = 8;
export const KEY = 12;
const SMALL: usize = 16 * ITEM_BYTES;

let random: u32 = 1;

function loadPrefixes(start: usize, end: usize, depth: i32): void {
  for (let item = start; item < end; item += ITEM_BYTES) {
    const key = load<u32>(item, KEY);
    const left = i32(load<u16>(key)) - depth;
    const bytes = bswap(load<u64>(key + depth, 2));
    store<u64>(item, left >= 8 ? bytes : bytes & ~(u64(-1) >> (8 * left)));
  }
}

function swap(a: usize, b: usize): void {
  const kept = v128.load(a);
  v128.store(a, v128.load(b));
  v128.store(b, kept);
}

/** Moves the items whose prefix is under `bound` to the front, without a branch to mispredict, and returns their end. */
function partition(start: usize, end: usize, bound: u64): usize {
  let border = start;
  for (let item = start; item < end; item += ITEM_BYTES) {
    const isLess = load<u64>(item) < bound;
    inline.always(swap(item, border));
    border += usize(isLess) * ITEM_BYTES;
  }
  return border;
}

/** Sorts items with one prefix by what follows it. */
function sortTies(start: usize, end: usize, depth: i32): void {
  if (end - start <= ITEM_BYTES || load<u8>(start) === 0) return;
  loadPrefixes(start, end, depth + 8);
  sortRange(start, end, depth + 8);
}

function sortSmall(start: usize, end: usize, depth: i32): void {
  for (let item = start + ITEM_BYTES; item < end; item += ITEM_BYTES) {
    for (let at = item; at > start && load<u64>(at - ITEM_BYTES) > load<u64>(at); at -= ITEM_BYTES) {
      inline.always(swap(at, at - ITEM_BYTES));
    }
  }
  for (let from = start, to = start; from < end; from = to) {
    while (to < end && load<u64>(to) === load<u64>(from)) to += ITEM_BYTES;
    sortTies(from, to, depth);
  }
}

function sortRange(from: usize, end: usize, depth: i32): void {
  let start = from;
  while (end - start > SMALL) {
    random = random * 1664525 + 1013904223;
    const pivot = load<u64>(start + ITEM_BYTES * usize((u64(random) * ((end - start) / ITEM_BYTES)) >> 32));
    const equal = partition(start, end, pivot);
    const greater = partition(equal, end, pivot + 1);
    sortRange(start, equal, depth);
    sortTies(equal, greater, depth);
    start = greater;
  }
  sortSmall(start, end, depth);
}

/** Touches the start of each item's entry or key, and what may lie in the next line of the cache. */
export function touchItems(start: usize, end: usize, field: usize): void {
  for (let item = start; item < end; item += ITEM_BYTES) {
    touch(load<u32>(item + field));
    touch(load<u32>(item + field) + 63);
  }
}

function addKeys(start: usize, end: usize): void {
  const scratch = memory.data(512);
  touchItems(start, end, ENTRY);
  for (let item = start; item < end; item += ITEM_BYTES) {
    const entry = load<u32>(item, ENTRY);
    const length = writeKey(entry + SPELLING, load<u8>(entry, LENGTH), scratch) - scratch;
    const key = allocate(2 + length);
    store<u16>(key, length);
    for (let at: usize = 0; at < length; at += 16) v128.store(key + at, v128.load(scratch + at), 2);
    store<u32>(item, key, KEY);
  }
}

/** Returns `wordCount` items, in order. */
export function sortWords(): usize {
  const items = allocate(wordCount * ITEM_BYTES);
  let end = items;
  for (let slot = table; slot < table + (8 << tableBits); slot += 8) {
    const entry = load<u32>(slot, 4);
    store<u32>(end, entry, ENTRY);
    end += usize(entry !== 0) * ITEM_BYTES;
  }
  giveBack(table, 8 << tableBits);
  for (let item = items; item < end; item += 64 * ITEM_BYTES) addKeys(item, min(item + 64 * ITEM_BYTES, end));
  loadPrefixes(items, end, 0);
  sortRange(items, end, 0);
  return items;
}
