// The kernel that chooses among the words of a vocabulary block. See ../block-scanner.ts for how it is called.
//
// The words are spelled out in full, each between zeros, and searched as one text. Three of a fragment's characters are
// tried at 16 places at once, and the few places that pass are compared in full.
import {
  MAX_VOCABULARY_BLOCK_BYTES,
  VOCABULARY_HEADER_BYTES,
  WINDOW_BYTES,
  WORDS_PER_BLOCK,
} from "../../segment/format";

/** Loads and stores may reach this far beyond either end. */
const SLACK = 256;
/** Where the caller puts a block. */
export const BLOCK = memory.data(MAX_VOCABULARY_BLOCK_BYTES + 2 * SLACK) + SLACK;
export const TEXT = memory.data(1 + WORDS_PER_BLOCK * (WINDOW_BYTES + 1) + SLACK);
/** Per word, the address after the zero that ends it. */
export const WORD_ENDS = memory.data(4 * WORDS_PER_BLOCK);
/** Per probe: 16 bytes, of which byte `low` has bit `high` if the ASCII character `16 * high + low` passes. */
const PROBES = memory.data(3 * 16);
const LANES = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
const BIT_OF_HIGH = i8x16(1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0, 0);
/** Where the caller puts the fragment's sets, each as its size and then that many i32. */
export const SETS = (__heap_base + 63) & ~63;
/** What a set calls the zero at either end of a word. */
const EDGE = -1;

let setCount = 0;

function nextSet(set: usize): usize {
  return set + 4 + 4 * load<u32>(set);
}

function fillProbe(probe: usize, position: i32): void {
  let set = SETS;
  for (let i = 0; i < position; i++) set = nextSet(set);
  v128.store(probe, i8x16.splat(0));
  for (let range = set + 4; range < nextSet(set); range += 8) {
    for (let char = max(load<i32>(range), 0); char <= min(max(load<i32>(range, 4), 0), 0x7f); char++) {
      store<u8>(probe + (char & 15), i32(load<u8>(probe + (char & 15))) | (1 << (char >> 4)));
    }
  }
}

/** Takes up the `count` sets that the caller has put in place. */
export function setFragment(count: i32): void {
  setCount = count;
  fillProbe(PROBES, 0);
  fillProbe(PROBES + 16, count >> 1);
  fillProbe(PROBES + 32, count - 1);
}

/** Of a word's 16 bytes from `offset` on, those that it shares with `before`, and the others from `rest`. */
function nextPiece(before: v128, shared: v128, rest: usize, offset: usize): v128 {
  const isOwn = i8x16.ge_u(i8x16.add(LANES, i8x16.splat(i8(offset))), shared);
  return v128.bitselect(v128.load(rest + offset), before, isOwn);
}

/** Returns the end of the text. Words pass on their starts in registers, as a load would wait for the stores just before it. */
function spellOut(): usize {
  let at = BLOCK + VOCABULARY_HEADER_BYTES;
  const end = at + load<u16>(BLOCK, 4);
  let first = i8x16.splat(0);
  let second = first;
  let third = first;
  let fourth = first;
  let before = TEXT + 1;
  let out = TEXT + 1;
  for (let wordEnd = WORD_ENDS; at < end; wordEnd += 4) {
    const shared: usize = load<u8>(at);
    const length = shared + load<u8>(at, 1);
    const rest = at + 2 - shared;
    const sharedLanes = v128.load8_splat(at);
    first = inline.always(nextPiece(first, sharedLanes, rest, 0));
    second = inline.always(nextPiece(second, sharedLanes, rest, 16));
    third = inline.always(nextPiece(third, sharedLanes, rest, 32));
    fourth = inline.always(nextPiece(fourth, sharedLanes, rest, 48));
    v128.store(out, first);
    v128.store(out, second, 16);
    v128.store(out, third, 32);
    v128.store(out, fourth, 48);
    for (let i: usize = 64; i < length; i += 16) {
      v128.store(out + i, inline.always(nextPiece(v128.load(before + i), sharedLanes, rest, i)));
    }
    at = rest + length;
    before = out;
    out += length + 1;
    store<u8>(out - 1, 0);
    store<u32>(wordEnd, out);
  }
  v128.store(out, i8x16.splat(0));
  return out;
}

function isAscii(end: usize): bool {
  let bits = i8x16.splat(0);
  for (let at = TEXT; at < end; at += 16) bits = v128.or(bits, v128.load(at));
  return i8x16.bitmask(bits) === 0;
}

function occursAt(start: usize): bool {
  let at = start;
  for (let i = 0, set = SETS; i < setCount; i++) {
    let char: i32 = load<u8>(at++);
    if (char >= 0x80) {
      const width = clz(~(char << 24));
      char &= 0x7f >> width;
      for (let left = width - 1; left > 0; left--) char = (char << 6) | (load<u8>(at++) & 0x3f);
    }
    char = select(char, EDGE, char !== 0);
    let range = set + 4;
    set = inline.always(nextSet(set));
    while (range < set && load<i32>(range, 4) < char) range += 8;
    if (range === set || load<i32>(range) > char) return false;
  }
  return true;
}

/** Zero in each of 16 lanes whose character fails a probe. */
function probed(at: usize, probe: v128): v128 {
  const bytes = v128.load(at);
  const high = v128.and(i16x8.shr_u(bytes, 4), i8x16.splat(15));
  return v128.and(i8x16.swizzle(probe, v128.and(bytes, i8x16.splat(15))), i8x16.swizzle(BIT_OF_HIGH, high));
}

/** A bit for each of 16 places where the fragment may start, if all characters are one byte wide. */
function probedStarts(at: usize): i32 {
  const first = inline.always(probed(at, v128.load(PROBES)));
  const middle = inline.always(probed(at + (setCount >> 1), v128.load(PROBES, 16)));
  const last = inline.always(probed(at + setCount - 1, v128.load(PROBES, 32)));
  return i8x16.bitmask(i8x16.eq(i8x16.min_u(i8x16.min_u(first, middle), last), i8x16.splat(0))) ^ 0xffff;
}

function charStarts(at: usize): i32 {
  return i8x16.bitmask(i8x16.ge_s(v128.load(at), i8x16.splat(-0x40)));
}

/** A bit for each word of the block that holds the fragment. */
export function chooseHolding(): i32 {
  const end = spellOut();
  const canProbe = isAscii(end);
  let chosen = 0;
  let word = 0;
  for (let at = TEXT; at < end; at += 16) {
    let starts = canProbe ? inline.always(probedStarts(at)) : charStarts(at);
    for (; starts !== 0; starts &= starts - 1) {
      const start = at + ctz(starts);
      if (start + 1 >= end || !inline.always(occursAt(start))) continue;
      // A fragment that starts a word starts at the zero before it.
      while (load<u32>(WORD_ENDS + 4 * word) <= start + 1) word++;
      chosen |= 1 << word;
      at = load<u32>(WORD_ENDS + 4 * word) - 1 - 16;
      break;
    }
  }
  return chosen;
}

function joinersAt(at: usize): i32 {
  const bytes = v128.load(at);
  return i8x16.bitmask(v128.or(i8x16.eq(bytes, i8x16.splat(0x5f)), i8x16.eq(bytes, i8x16.splat(0x2d))));
}

function strangersAt(at: usize): i32 {
  return i8x16.bitmask(i8x16.eq(inline.always(probed(at, v128.load(PROBES))), i8x16.splat(0)));
}

/**
 * A bit for each word of the block that may be within some edits of a key of this length. The one set must have the key's
 * characters in all their cases, and the joiners. Each other character takes an edit, as does each that is too many or too few.
 */
export function chooseNear(keyLength: i32, edits: i32): i32 {
  const end = spellOut();
  const canProbe = isAscii(end);
  let chosen = 0;
  for (let word = 0, start = TEXT + 1; start < end; word++) {
    const next: usize = load<u32>(WORD_ENDS + 4 * word);
    let length = i32(next - start) - 1;
    let strangers = 0;
    let at = start;
    do {
      const left = u32(next - 1 - at);
      const own = select(-1, (1 << left) - 1, left >= 32);
      length -= popcnt((joinersAt(at) | (joinersAt(at + 16) << 16)) & own);
      strangers += popcnt((strangersAt(at) | (strangersAt(at + 16) << 16)) & own);
      at += 32;
    } while (at < next);
    const isNear = i32(strangers + max(0, keyLength - length) <= edits) & i32(length - keyLength <= edits);
    chosen |= (isNear | i32(!canProbe)) << word;
    start = next;
  }
  return chosen;
}
