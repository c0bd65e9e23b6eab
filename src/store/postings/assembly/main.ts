// The kernel that unites lists of lines, and intersects them with ranges. See ../line-set.ts for how it is called.
//
// The set is a bitmap, with a second one that says which of its words are in use, so that a few lines cost little however
// many a segment has. The memory holds those two, then the ranges, then the input, which the output replaces.

const BITS = (__heap_base + 63) & ~63;
const END: u32 = 0xffffffff;

/** Varints are read this many bytes at a time. */
const GROUP_BYTES: usize = 16;
/** Per byte of a group: the gap that ends there, or 0. */
const GAPS = memory.data(4 * i32(GROUP_BYTES));

let used: usize = BITS;
let usedEnd: usize = BITS;
let capacity: u32 = 0;
let ranges: usize = BITS;
/** The last range is END to END, so that no search runs off them. */
let lastRange: usize = BITS;
/** It follows zeros, so that no varint seems to start before it. */
let input: usize = BITS;
/** `finish` empties the set, but a caller that failed has not called it. */
let isEmpty = true;

function growTo(end: usize): void {
  const missing = i32((end + 1024) >> 16) + 1 - memory.size();
  if (missing > 0 && memory.grow(max(missing, 16)) < 0) unreachable();
}

/** Empties the set, fits it to `lines`, and returns where the caller is to put `count` ranges. */
export function start(lines: u32, count: u32): usize {
  const groups = ((lines >> 12) | 3) + 1;
  if (groups > capacity || !isEmpty) {
    capacity = max(groups, capacity);
    used = BITS + 512 * capacity;
    ranges = used + 8 * capacity;
    growTo(ranges);
    memory.fill(BITS, 0, ranges - BITS);
  }
  isEmpty = false;
  usedEnd = used + 8 * groups;
  lastRange = ranges + 8 * count;
  input = lastRange + 16;
  growTo(input);
  store<u64>(lastRange, -1);
  store<u64>(lastRange, 0, 8);
  return ranges;
}

/** Where the caller is to put `size` bytes for one of the `add` functions, and where `finish` leaves its ranges. */
export function buffer(size: usize): usize {
  growTo(input + size);
  return input;
}

function addBits(word: u32, bits: u64): void {
  store<u64>(BITS + 8 * word, load<u64>(BITS + 8 * word) | bits);
  const group = used + 8 * (word >> 6);
  store<u64>(group, load<u64>(group) | (u64(1) << word));
}

/** The bits of a word that stand for the lines from `from` up to `to`. */
function maskOf(word: u32, from: u32, to: u32): u64 {
  const first = word << 6;
  return select<u64>(u64(-1) << from, -1, from > first) & select<u64>(~(u64(-1) << to), -1, to - first < 64);
}

export function addLines(count: u32): void {
  for (let at = input, end = at + 4 * count; at < end; at += 4) {
    inline.always(addBits(load<u32>(at) >> 6, u64(1) << load<u32>(at)));
  }
}

export function addRanges(count: u32): void {
  for (let at = input, end = at + 8 * count; at < end; at += 8) {
    const to = load<u32>(at, 4);
    for (let word = load<u32>(at) >> 6; word << 6 < to; word++) addBits(word, maskOf(word, load<u32>(at), to));
  }
}

/** The first range after `passed` that ends after `line`. */
function rangeAfter(passed: usize, line: u32): usize {
  let range = passed;
  let step: usize = 8;
  for (; range + step < lastRange && load<u32>(range + step, 4) <= line; step <<= 1) range += step;
  for (step >>= 1; step >= 8; step >>= 1) {
    if (range + step < lastRange && load<u32>(range + step, 4) <= line) range += step;
  }
  return range + 8;
}

/** Fills GAPS from the group at `at`, whatever the length of its varints. */
function readLongGaps(at: usize): void {
  for (let i: usize = 0; i < GROUP_BYTES; i++) {
    let gap: u32 = load<u8>(at + i);
    if (gap > 0x7f) gap = 0;
    else for (let byte = at + i - 1; load<u8>(byte) > 0x7f; byte--) gap = (gap << 7) | (load<u8>(byte) & 0x7f);
    store<u32>(GAPS + 4 * i, gap);
  }
}

/** The gaps that end in eight bytes, given each byte in the high half of a lane and the one before it in the low. */
function shortGaps(pairs: v128): v128 {
  const last = i16x8.shr_u(pairs, 8);
  const both = v128.or(i16x8.shl(last, 7), v128.and(pairs, i16x8.splat(0x7f)));
  const isSecond = i16x8.shr_s(i16x8.shl(pairs, 8), 15);
  return v128.andnot(v128.bitselect(both, last, isSecond), i16x8.shr_s(pairs, 15));
}

function sumOf(numbers: v128): u32 {
  const sums = i32x4.extadd_pairwise_i16x8_s(numbers);
  const halves = i64x2.extract_lane(sums, 0) + i64x2.extract_lane(sums, 1);
  return u32(halves) + u32(halves >> 32);
}

/** Adds `first` and the lines at the `size` bytes of varint gaps after it. A group between ranges is skipped by its sum. */
export function addGaps(first: u32, size: usize): void {
  const end = input + size;
  // A gap of 0 only adds a line again.
  v128.store(end, i8x16.splat(0));
  let line = first;
  let range = line < load<u32>(ranges, 4) ? ranges : rangeAfter(ranges, line);
  let from = load<u32>(range);
  if (line >= from) addBits(line >> 6, u64(1) << line);
  for (let at = input; at < end && from !== END; at += GROUP_BYTES) {
    const bytes = v128.load(at);
    const before = v128.load(at - 1);
    if (i8x16.bitmask(v128.and(before, v128.load(at - 2))) !== 0) {
      inline.always(readLongGaps(at));
    } else {
      const low = inline.always(
        shortGaps(i8x16.shuffle(before, bytes, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)),
      );
      const high = inline.always(
        shortGaps(i8x16.shuffle(before, bytes, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31)),
      );
      const last = line + inline.always(sumOf(i16x8.add(low, high)));
      if (last < from) {
        line = last;
        continue;
      }
      v128.store(GAPS, i32x4.extend_low_i16x8_u(low));
      v128.store(GAPS, i32x4.extend_high_i16x8_u(low), 16);
      v128.store(GAPS, i32x4.extend_low_i16x8_u(high), 32);
      v128.store(GAPS, i32x4.extend_high_i16x8_u(high), 48);
    }
    for (let gap = GAPS; gap < GAPS + 4 * GROUP_BYTES; gap += 4) {
      line += load<u32>(gap);
      if (line < from) continue;
      if (line >= load<u32>(range, 4)) {
        range = inline.always(rangeAfter(range, line));
        from = load<u32>(range);
        if (line < from) continue;
      }
      inline.always(addBits(line >> 6, u64(1) << line));
    }
  }
}

/** Writes the parts of the ranges that are in the set, empties it, and returns their size in bytes. */
export function finish(): usize {
  let out = input;
  let lastEnd = END;
  let range = ranges;
  for (let group = used; group < usedEnd; group += 8) {
    if ((group & 31) === 0 && !v128.any_true(v128.or(v128.load(group), v128.load(group, 16)))) {
      group += 24;
      continue;
    }
    let words = load<u64>(group);
    store<u64>(group, 0);
    // A word has up to 32 runs of lines.
    if (words !== 0) inline.always(growTo(out + 64 * 32 * 8));
    for (; words !== 0; words &= words - 1) {
      const word = u32(8 * (group - used)) + u32(ctz(words));
      const first = word << 6;
      if (first >= load<u32>(range, 4)) range = inline.always(rangeAfter(range, first));
      let wanted: u64 = 0;
      for (let next = range; load<u32>(next) < first + 64; next += 8) {
        wanted |= inline.always(maskOf(word, load<u32>(next), load<u32>(next, 4)));
      }
      let lines = load<u64>(BITS + 8 * word) & wanted;
      store<u64>(BITS + 8 * word, 0);
      while (lines !== 0) {
        const carried = lines + (lines & -lines);
        const runStart = first + u32(ctz(lines));
        if (runStart === lastEnd) out -= 8;
        else store<u32>(out, runStart);
        lastEnd = first + u32(ctz(carried));
        store<u32>(out, lastEnd, 4);
        out += 8;
        lines &= carried;
      }
    }
  }
  isEmpty = true;
  return out - input;
}
