// The kernel that unites lists of lines, and intersects them with ranges. See ../line-set.ts for how it is called.
//
// The set is a bitmap, with a second one that says which of its words are in use, so that a few lines cost little however
// many a segment has. The memory holds those two, then the ranges, then the input, which the output replaces.

const BITS = (__heap_base + 63) & ~63;
const END: u32 = 0xffffffff;

let used: usize = BITS;
let usedEnd: usize = BITS;
let capacity: u32 = 0;
let ranges: usize = BITS;
/** The last range is END to END, so that no search runs off them. */
let lastRange: usize = BITS;

function growTo(end: usize): void {
  const missing = i32((end + 1024) >> 16) + 1 - memory.size();
  if (missing > 0 && memory.grow(max(missing, 16)) < 0) unreachable();
}

function clear(): void {
  for (let group = used; group < usedEnd; group += 8) {
    let words = load<u64>(group);
    if (words === 0) continue;
    for (; words !== 0; words &= words - 1) store<u64>(BITS + 64 * (group - used) + 8 * usize(ctz(words)), 0);
    store<u64>(group, 0);
  }
}

/** Empties the set, fits it to `lines`, and returns where the caller is to put `count` ranges. */
export function start(lines: u32, count: u32): usize {
  clear();
  const groups = (lines >> 12) + 1;
  if (groups > capacity) {
    capacity = groups;
    used = BITS + 512 * capacity;
    ranges = used + 8 * capacity;
    growTo(ranges);
    memory.fill(BITS, 0, ranges - BITS);
  }
  usedEnd = used + 8 * groups;
  lastRange = ranges + 8 * count;
  growTo(lastRange);
  store<u64>(lastRange, -1);
  return ranges;
}

/** Where the caller is to put `size` bytes for one of the `add` functions, and where `finish` leaves its ranges. */
export function buffer(size: usize): usize {
  growTo(lastRange + 8 + size);
  return lastRange + 8;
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
  for (let at = lastRange + 8, end = at + 4 * count; at < end; at += 4) {
    inline.always(addBits(load<u32>(at) >> 6, u64(1) << load<u32>(at)));
  }
}

export function addRanges(count: u32): void {
  for (let at = lastRange + 8, end = at + 8 * count; at < end; at += 8) {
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

/** The sum of sixteen bytes of whole varints, none longer than two bytes. */
function sumOf(bytes: v128): u32 {
  const isSecond = i8x16.lt_s(
    i8x16.shuffle(i8x16.splat(0), bytes, 0, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30),
    i8x16.splat(0),
  );
  const digits = v128.and(bytes, i8x16.splat(0x7f));
  const low = i16x8.extadd_pairwise_i8x16_u(v128.andnot(digits, isSecond));
  const high = i16x8.extadd_pairwise_i8x16_u(v128.and(digits, isSecond));
  const sums = i32x4.extadd_pairwise_i16x8_u(i16x8.add(low, i16x8.shl(high, 7)));
  const halves = i64x2.extract_lane(sums, 0) + i64x2.extract_lane(sums, 1);
  return u32(halves) + u32(halves >> 32);
}

/** Adds `first` and the lines at the `size` bytes of varint gaps after it. What lies between ranges is skipped by its sum. */
export function addGaps(first: u32, size: usize): void {
  let at = lastRange + 8;
  const end = at + size;
  let line = first;
  let range = ranges;
  let skipsFrom = at;
  while (true) {
    if (line >= load<u32>(range, 4)) range = rangeAfter(range, line);
    const from = load<u32>(range);
    if (line >= from) inline.always(addBits(line >> 6, u64(1) << line));
    else if (from === END) return;
    else if (at >= skipsFrom) {
      while (at + 16 <= end) {
        const bytes = v128.load(at);
        const continued = i8x16.bitmask(bytes);
        if ((continued & (continued << 1)) !== 0) break;
        // A varint that the last byte starts is left for the next round.
        const cut = continued >> 15;
        const sum = inline.always(sumOf(bytes)) - cut * (load<u8>(at, 15) & 0x7f);
        if (line + sum >= from) break;
        line += sum;
        at += 16 - cut;
      }
      skipsFrom = at + 8;
    }
    if (at >= end) return;
    const pair: u32 = load<u16>(at);
    if ((pair & 0x8080) !== 0x8080) {
      const isLong = (pair >> 7) & 1;
      line += (pair & 0x7f) | (((pair >> 1) & 0x3f80) * isLong);
      at += 1 + isLong;
      continue;
    }
    let shift = 0;
    do {
      line += u32(load<u8>(at) & 0x7f) << shift;
      shift += 7;
    } while (load<u8>(at++) > 0x7f);
  }
}

/** Writes the parts of the ranges that are in the set, and returns their size in bytes. */
export function finish(): usize {
  const output = lastRange + 8;
  let out = output;
  let lastEnd = END;
  for (let range = ranges; range < lastRange; range += 8) {
    const from = load<u32>(range);
    const to = load<u32>(range, 4);
    for (let word = from >> 6; word << 6 < to; word++) {
      const ahead = load<u64>(used + 8 * (word >> 6)) >> word;
      if ((ahead & 1) === 0) {
        word = ahead === 0 ? word | 63 : word + u32(ctz(ahead)) - 1;
        continue;
      }
      inline.always(growTo(out));
      for (let lines = load<u64>(BITS + 8 * word) & inline.always(maskOf(word, from, to)); lines !== 0; ) {
        const carried = lines + (lines & -lines);
        const runStart = (word << 6) + u32(ctz(lines));
        if (runStart === lastEnd) out -= 8;
        else store<u32>(out, runStart);
        lastEnd = (word << 6) + u32(ctz(carried));
        store<u32>(out, lastEnd, 4);
        out += 8;
        lines &= carried;
      }
    }
  }
  return out - output;
}
