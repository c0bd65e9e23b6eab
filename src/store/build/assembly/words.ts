// The words seen so far: an open hash table of (hash, entry). An entry is a list of lines, a length and a spelling.
import { WINDOW_BYTES, WINDOW_OVERLAP } from "../../segment/format";
import { allocate, allocateZeroed, giveBack, touch } from "./arena";
import { append, LIST_BYTES, startList } from "./list";
import { isContinuation } from "./unicode";

export const LENGTH = LIST_BYTES;
export const SPELLING = LIST_BYTES + 1;

const FIRST_TABLE_BITS = 12;
const MIX: u64 = (u64(0x9e3779b9) << 32) | 0x7f4a7c15;
const LANES = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);

/** Words wait here, as address, length, line and hash, to be touched together. */
const MAX_WAITING = 256;
const WAITING = memory.data(16 * MAX_WAITING);
let waitingEnd = WAITING;

export let table: usize = 0;
export let tableBits: u32 = 0;
export let wordCount: u32 = 0;
export let spellingBytes: u32 = 0;

export function resetWords(): void {
  tableBits = FIRST_TABLE_BITS;
  table = allocateZeroed(8 << tableBits);
  wordCount = 0;
  spellingBytes = 0;
}

function growTable(): void {
  const old = table;
  const oldEnd = old + (8 << tableBits);
  table = allocateZeroed(8 << ++tableBits);
  const mask = (1 << tableBits) - 1;
  for (let slot = old; slot < oldEnd; slot += 8) {
    if (load<u32>(slot, 4) === 0) continue;
    let index = load<u32>(slot) >> (32 - tableBits);
    while (load<u32>(table + 8 * index, 4) !== 0) index = (index + 1) & mask;
    store<u64>(table + 8 * index, load<u64>(slot));
  }
  giveBack(old, oldEnd - old);
}

/** Sixteen bytes, zeroed from `length` on. */
function loadUpTo(at: usize, length: i32): v128 {
  return v128.and(v128.load(at), i8x16.lt_s(LANES, i8x16.splat(i8(min(length, 16)))));
}

function hashOf(word: usize, length: i32): u32 {
  let hash: u64 = 0;
  let at = 0;
  do {
    const piece = inline.always(loadUpTo(word + at, length - at));
    hash = (rotl(hash, 29) ^ i64x2.extract_lane(piece, 0)) * MIX;
    hash = (rotl(hash, 29) ^ i64x2.extract_lane(piece, 1)) * MIX;
    at += 16;
  } while (at < length);
  return u32(hash >> 32);
}

/** How many bytes two strings share at their start, up to `most`. */
export function sharedLength(a: usize, b: usize, most: i32): i32 {
  let at = 0;
  do {
    const differences = i8x16.bitmask(i8x16.ne(v128.load(a + at), v128.load(b + at)));
    if (differences !== 0) return min(at + ctz(differences), most);
    at += 16;
  } while (at < most);
  return most;
}

function addEntry(slot: usize, hash: u32, word: usize, length: i32, line: u32): void {
  const entry = allocate(SPELLING + length);
  startList(entry, line);
  store<u8>(entry, length, LENGTH);
  for (let at = 0; at < length; at += 16) v128.store(entry + at, v128.load(word + at), SPELLING);
  store<u32>(slot, hash);
  store<u32>(slot, entry, 4);
  spellingBytes += length;
  if (++wordCount > u32(3) << (tableBits - 2)) growTable();
}

function fileWord(word: usize, length: i32, line: u32, hash: u32): void {
  const mask = (1 << tableBits) - 1;
  for (let index = hash >> (32 - tableBits); ; index = (index + 1) & mask) {
    const slot = table + 8 * index;
    const entry = load<u32>(slot, 4);
    if (entry === 0) {
      addEntry(slot, hash, word, length, line);
      return;
    }
    if (load<u32>(slot) !== hash || load<u8>(entry, LENGTH) !== length) continue;
    if (inline.always(sharedLength(word, entry + SPELLING, length)) === length) {
      inline.always(append(entry, line));
      return;
    }
  }
}

/** Files the words that wait. Their text must not change before. */
export function flushWords(): void {
  const shift = 32 - tableBits;
  for (let at = WAITING; at < waitingEnd; at += 16) {
    const entry = load<u32>(table + 8 * (load<u32>(at, 12) >> shift), 4);
    touch(entry);
    touch(entry + SPELLING + load<u32>(at, 4));
  }
  for (let at = WAITING; at < waitingEnd; at += 16) {
    inline.always(fileWord(load<u32>(at), load<i32>(at, 4), load<u32>(at, 8), load<u32>(at, 12)));
  }
  waitingEnd = WAITING;
}

function addShortWord(word: usize, length: i32, line: u32): void {
  const at = waitingEnd;
  store<u32>(at, word);
  store<i32>(at, length, 4);
  store<u32>(at, line, 8);
  store<u32>(at, inline.always(hashOf(word, length)), 12);
  waitingEnd = at + 16;
  if (waitingEnd === WAITING + 16 * MAX_WAITING) flushWords();
}

function addWindows(start: usize, end: usize, line: u32): void {
  let from = start;
  while (end - from > usize(WINDOW_BYTES)) {
    let to = from + WINDOW_BYTES;
    while (isContinuation(to)) to--;
    addShortWord(from, i32(to - from), line);
    // The last window reaches back, so that it is too long to be taken for a whole word.
    from = min(to - WINDOW_OVERLAP - 3, end - WINDOW_BYTES);
    while (isContinuation(from)) from++;
  }
  addShortWord(from, i32(end - from), line);
}

export function addWord(start: usize, end: usize, line: u32): void {
  if (end - start > usize(WINDOW_BYTES)) addWindows(start, end, line);
  else inline.always(addShortWord(start, i32(end - start), line));
}
