// The kernel that takes lines out of a text block. It decompresses only as far as the lines that are asked for.
// The caller has checked the block's checksum, and lays out the memory from HEAP on.
import { MIN_MATCH } from "../../segment/format";
import {
  MAX_CACHED_LINES,
  MAX_SLICE_TEXT_BYTES,
  SLICE_BITS,
  SLICE_BOUNDS_AT,
  SLICE_COUNT_AT,
  SLICE_HEADER_BYTES,
  SLICE_LINE_AT,
  SLICE_OFFSET_AT,
  SLICE_SEGMENT_AT,
} from "../slice-format";

/** Copies go up to 64 bytes at a time, so they may write, and searches may read, this far past a buffer's end. */
export const SLACK = 64;
export const HEAP = (__heap_base + 63) & ~63;
/** Per piece: its first line in its block, and its number of lines, or 0 for all the rest. */
let cuts: usize = 0;
/** Written here, per piece: where it starts in its block, and among the lines, of which the end follows. */
let starts: usize = 0;
let bounds: usize = 0;
let lines: usize = 0;
/** How much to decompress at once, as a search reaches the end of what is there. */
const STEP: usize = 256;

let source: usize = 0;
let text: usize = 0;
let textEnd: usize = 0;
let decoded: usize = 0;
/** The start of a line, and its number within the block. */
let cursor: usize = 0;
let cursorLine: u32 = 0;
/** The counts of literals that were read ahead, below a set bit. */
let nextCounts: usize = 1;

/** Starts on the block at `compressed`, whose text of `size` bytes is to go to `target`. */
export function openBlock(compressed: usize, target: usize, size: usize): void {
  source = compressed;
  text = target;
  textEnd = target + size;
  decoded = target;
  cursor = target;
  cursorLine = 0;
  nextCounts = 1;
}

function copyForward(target: usize, from: usize, count: usize): void {
  v128.store(target, v128.load(from));
  for (let at: usize = 16; at < count; at += 16) v128.store(target + at, v128.load(from + at));
}

function decodeUntil(goal: usize): void {
  const end = textEnd;
  const until = min(goal, end);
  let at = source;
  let out = decoded;
  let counts = nextCounts;
  while (out < until) {
    if (counts === 1) counts = usize(load<u8>(at++)) | 0x100;
    let count = counts & 15;
    counts >>= 4;
    if (count === 15) {
      do count += load<u8>(at);
      while (load<u8>(at++) === 0xff);
    }
    inline.always(copyForward(out, at, count));
    at += count;
    out += count;
    if (out >= end) break;
    const distance: usize = load<u16>(at) >> 4;
    count = usize(load<u8>(at) & 15) + MIN_MATCH;
    at += 2;
    if (count === 15 + MIN_MATCH) {
      do count += load<u8>(at);
      while (load<u8>(at++) === 0xff);
    }
    if (distance >= 16) inline.always(copyForward(out, out - distance, count));
    else if (distance === 1) fill(out, load<u8>(out - 1), count);
    else for (let i: usize = 0; i < count; i++) store<u8>(out + i, load<u8>(out + i - distance));
    out += count;
  }
  source = at;
  decoded = out;
  nextCounts = counts;
}

export function decodeBlock(): void {
  decodeUntil(textEnd);
}

function fill(target: usize, byte: u8, count: usize): void {
  const bytes = i8x16.splat(byte);
  for (let at: usize = 0; at < count; at += 16) v128.store(target + at, bytes);
}

function lineEndsAt(at: usize): u64 {
  return i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(0x0a)));
}

/** Moves the cursor to the start of a line. */
function seek(line: u32): void {
  if (line < cursorLine) {
    cursor = text;
    cursorLine = 0;
  }
  let left = line - cursorLine;
  cursorLine = line;
  if (left === 0) return;
  for (let at = cursor; at < textEnd; at += 64) {
    if (at + 64 > decoded) decodeUntil(at + STEP);
    let ends = lineEndsAt(at) | (lineEndsAt(at + 16) << 16) | (lineEndsAt(at + 32) << 32) | (lineEndsAt(at + 48) << 48);
    const count = u32(popcnt(ends));
    if (count >= left) {
      while (--left > 0) ends &= ends - 1;
      cursor = at + usize(ctz(ends)) + 1;
      return;
    }
    left -= count;
  }
}

/** Says where the pieces of a batch are described, and where they are to go. */
export function setPieces(cutsAt: usize, startsAt: usize, boundsAt: usize, linesAt: usize): void {
  cuts = cutsAt;
  starts = startsAt;
  bounds = boundsAt;
  lines = linesAt;
  store<u32>(bounds, 0);
}

function copyText(target: usize, from: usize, size: usize): void {
  if (size > 512) {
    memory.copy(target, from, size);
    return;
  }
  // Most lines take one round, so that the processor need not guess.
  let at: usize = 0;
  do {
    v128.store(target + at, v128.load(from + at));
    v128.store(target + at, v128.load(from + at, 16), 16);
    v128.store(target + at, v128.load(from + at, 32), 32);
    v128.store(target + at, v128.load(from + at, 48), 48);
    at += 64;
  } while (at < size);
}

/** Takes the pieces from `first` up to `end` out of the open block. */
export function takePieces(first: u32, end: u32): void {
  for (let piece = first; piece < end; piece++) {
    const line = load<u32>(cuts + 8 * piece);
    const count = load<u32>(cuts + 8 * piece, 4);
    seek(line);
    const start = cursor;
    if (count === 0) decodeBlock();
    else seek(line + count);
    const size = (count === 0 ? textEnd : cursor) - start;
    const bound = load<u32>(bounds + 4 * piece);
    store<u32>(starts + 4 * piece, start - text);
    store<u32>(bounds + 4 * piece, bound + size, 4);
    copyText(lines + bound, start, size);
  }
}

/** Writes the text and bounds of a slice of the lines from the cursor up to `to`, and returns its size, or 0 if it would be too large. */
function cutSlice(slice: usize, to: u32): usize {
  const from = cursorLine;
  const start = cursor;
  store<u16>(slice, 0, SLICE_BOUNDS_AT);
  for (let line = from + 1; line <= to; line++) {
    inline.always(seek(line));
    if (cursor - start > usize(MAX_SLICE_TEXT_BYTES)) return 0;
    store<u16>(slice + 2 * (line - from), cursor - start, SLICE_BOUNDS_AT);
  }
  store<u16>(slice, to - from, SLICE_COUNT_AT);
  copyText(slice + SLICE_HEADER_BYTES, start, cursor - start);
  return (SLICE_HEADER_BYTES + cursor - start + 3) & ~3;
}

/**
 * Writes from `target` on the slices that hold the short ones of these pieces, and returns their end. The open block has
 * `lineCount` lines from `firstLine` on, and starts at `offset`.
 */
export function cutSlices(
  first: u32,
  end: u32,
  target: usize,
  segment: u32,
  firstLine: u32,
  lineCount: u32,
  offset: u32,
): usize {
  const last: u32 = (1 << SLICE_BITS) - 1;
  const endLine = firstLine + lineCount;
  let slice = target;
  let next = firstLine;
  for (let piece = first; piece < end; piece++) {
    const from = firstLine + load<u32>(cuts + 8 * piece);
    const count = load<u32>(cuts + 8 * piece, 4);
    const to = count === 0 ? endLine : from + count;
    if (to - from > u32(MAX_CACHED_LINES)) continue;
    for (let line = max(next, from & ~last); line < to; line = next) {
      next = min((line | last) + 1, endLine);
      seek(line - firstLine);
      store<u32>(slice, line, SLICE_LINE_AT);
      store<u32>(slice, offset + cursor - text, SLICE_OFFSET_AT);
      store<u32>(slice, segment, SLICE_SEGMENT_AT);
      slice += cutSlice(slice, next - firstLine);
    }
  }
  return slice;
}

/** Keeps loads that only fetch memory from being optimised away. */
const SINK = memory.data(4);

/**
 * Copies `count` pieces end to end, each given by its address and size, and writes their bounds. Nearly each misses the
 * processor's cache, and misses overlap only in a loop without branches, so one such goes first.
 */
export function gather(pieces: usize, count: u32, boundsAt: usize, target: usize): void {
  const end = pieces + 8 * count;
  for (let at = pieces; at < end; at += 8) store<u8>(SINK, load<u8>(load<u32>(at)) | load<u8>(load<u32>(at), 63));
  let size: u32 = 0;
  store<u32>(boundsAt, 0);
  for (let at = pieces, bound = boundsAt + 4; at < end; at += 8, bound += 4) {
    inline.always(copyText(target + size, load<u32>(at), load<u32>(at, 4)));
    size += load<u32>(at, 4);
    store<u32>(bound, size);
  }
}
