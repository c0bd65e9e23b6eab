// Turns the words and grams into the chunks of segment/format.ts. Each `next` function writes one chunk to the output
// and returns its size, or 0 when there are no more. They are called in the order in which they stand here.
import {
  CHECKSUM_BYTES,
  GRAM_COUNT,
  INLINE_POSTINGS_BYTES,
  MAX_VOCABULARY_BLOCK_BYTES,
  SYMBOL_BITS,
  VOCABULARY_HEADER_BYTES,
  WORDS_PER_BLOCK,
} from "../../segment/format";
import { compress } from "./compress";
import { addGram, listOf, SYMBOLS } from "./grams";
import { copyGaps, firstOf } from "./list";
import { reserveOutput, writeVarint } from "./output";
import { ENTRY, ITEM_BYTES, KEY, sortWords, touchItems } from "./sort";
import { isContinuation } from "./unicode";
import { LENGTH, SPELLING, sharedLength, wordCount } from "./words";

/** A vocabulary block before it is compressed, with room for vectors to run past its end. */
const BLOCK = memory.data(MAX_VOCABULARY_BLOCK_BYTES + 32);

let items: usize = 0;
let itemsEnd: usize = 0;
let postingsCursor: usize = 0;
let block: u32 = 0;
let longPostingsBytes: u32 = 0;

/** Of the last vocabulary block: its size, its first key, as in sort.ts, and its `fenceShared`, `keyLengths` and `letters`. */
export let blockSize: u32 = 0;
export let fence: usize = 0;
export let fenceShared: i32 = 0;
export let keyLengths: u32 = 0;
export let capitals: u32 = 0;
export let smallLetters: u32 = 0;
/** Of the last gram list. */
export let gram: i32 = -1;

export function startEncoding(): void {
  items = sortWords();
  itemsEnd = items + wordCount * ITEM_BYTES;
  postingsCursor = items;
  block = 0;
  longPostingsBytes = 0;
  gram = -1;
}

export function nextLongPostings(): u32 {
  while (postingsCursor < itemsEnd) {
    const entry = load<u32>(postingsCursor, ENTRY);
    postingsCursor += ITEM_BYTES;
    const size = copyGaps(entry, 0);
    if (size > u32(INLINE_POSTINGS_BYTES)) return copyGaps(entry, reserveOutput(size));
  }
  return 0;
}

function writeSpellings(first: usize, end: usize, start: usize): usize {
  let out = start;
  let before: usize = 0;
  let letters: u64 = 0;
  for (let item = first; item < end; item += ITEM_BYTES) {
    const entry = load<u32>(item, ENTRY);
    const length: i32 = load<u8>(entry, LENGTH);
    const most = before === 0 ? 0 : min<i32>(length, load<u8>(before, LENGTH));
    let shared = sharedLength(before + SPELLING, entry + SPELLING, most);
    while (shared < length && isContinuation(entry + SPELLING + shared)) shared--;
    store<u8>(out, shared);
    store<u8>(out, length - shared, 1);
    for (let at = 0; at < length - shared; at += 16) v128.store(out + at, v128.load(entry + shared + at, SPELLING), 2);
    for (let at = 0; at < length - shared; at++) {
      const byte = load<u8>(out + at, 2);
      letters |= u64(byte >> 6 === 1) << u64(byte - 1);
    }
    out += 2 + length - shared;
    before = entry;
  }
  capitals = u32(letters);
  smallLetters = u32(letters >> 32);
  return out;
}

function writePostings(first: usize, end: usize, start: usize): usize {
  let out = start;
  let lineBefore: u32 = 0;
  for (let item = first; item < end; item += ITEM_BYTES) {
    const entry = load<u32>(item, ENTRY);
    const step = i32(firstOf(entry) - lineBefore);
    lineBefore = firstOf(entry);
    const size = copyGaps(entry, 0);
    out = writeVarint(writeVarint(out, (step << 1) ^ (step >> 31)), size);
    if (size > u32(INLINE_POSTINGS_BYTES)) longPostingsBytes += CHECKSUM_BYTES + size;
    else out += copyGaps(entry, out);
  }
  return out;
}

/** Files the trigrams of a key that end at or after its byte `from`. */
function fileTrigrams(key: usize, length: i32, from: i32): void {
  const start = max(from - 2, 0);
  let trigram: u32 = 0;
  for (let at = start; at <= length; at++) {
    const symbol: u32 = at < length ? load<u8>(SYMBOLS + load<u8>(key + at)) : 0;
    trigram = ((trigram << SYMBOL_BITS) | symbol) & ((1 << (3 * SYMBOL_BITS)) - 1);
    if (at >= start + 2) inline.always(addGram(trigram, block));
  }
}

function countChars(key: usize, length: i32): i32 {
  let chars = length;
  for (let at = 0; at < length; at += 16) {
    const continuations = i8x16.bitmask(i8x16.lt_s(v128.load(key + at), i8x16.splat(-0x40)));
    chars -= popcnt(continuations & ((1 << min(length - at, 16)) - 1));
  }
  return chars;
}

function describeKeys(first: usize, end: usize): void {
  fence = load<u32>(first, KEY);
  fenceShared = min<i32>(load<u16>(fence), 0xff);
  keyLengths = 0;
  let before = fence;
  for (let item = first; item < end; item += ITEM_BYTES) {
    const key = load<u32>(item, KEY);
    const length: i32 = load<u16>(key);
    const shared = sharedLength(before + 2, key + 2, min<i32>(length, load<u16>(before)));
    fenceShared = min(fenceShared, shared);
    keyLengths |= 1 << min(countChars(key + 2, length), 31);
    fileTrigrams(key + 2, length, item === first ? 0 : shared);
    before = key;
  }
  while (fenceShared < i32(load<u16>(fence)) && isContinuation(fence + 2 + fenceShared)) fenceShared--;
}

export function nextVocabularyBlock(): u32 {
  const first = items + block * WORDS_PER_BLOCK * ITEM_BYTES;
  if (first >= itemsEnd) return 0;
  const end = min(first + WORDS_PER_BLOCK * ITEM_BYTES, itemsEnd);
  touchItems(first, end, ENTRY);
  touchItems(first, end, KEY);
  const start = BLOCK;
  const spellingsEnd = writeSpellings(first, end, start + VOCABULARY_HEADER_BYTES);
  store<u32>(start, longPostingsBytes);
  store<u16>(start, spellingsEnd - start - VOCABULARY_HEADER_BYTES, 4);
  blockSize = writePostings(first, end, spellingsEnd) - start;
  describeKeys(first, end);
  block++;
  return compress(start, start + blockSize);
}

export function nextGramList(): u32 {
  while (++gram < GRAM_COUNT) {
    const list = listOf(gram);
    if (list === 0) continue;
    const start = reserveOutput(5 + copyGaps(list, 0));
    const gaps = writeVarint(start, firstOf(list));
    return gaps - start + copyGaps(list, gaps);
  }
  return 0;
}
