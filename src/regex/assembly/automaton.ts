// Follows the table of ../automaton-table.ts through lines.
import { ROW_WIDTH, START, UNKNOWN } from "../automaton-table";
import { FOUND, FOUND_BYTES, length, lineEnd, STREAMS, TABLE, TEXT, WINDOW_BYTES } from "./text";

/** Has the caller fill in an entry of the table. */
declare function extendTable(state: i32, byte: i32): void;

// A stream is a range of whole lines. Each step waits for the one before, so the processor is given four streams at once.
const STREAM_AT = 0;
const STREAM_END = 4;
const STREAM_STATE = 8;
/** The end of its list in FOUND, which has four times the place of each line's end, plus MATCH or UNSURE. */
const STREAM_FOUND = 12;
const STREAM_BYTES = 16;
export const STREAM_COUNT = 4;
/** So many bytes are followed before the state is looked at. */
const STRIDE = 4;

function entryFor(state: i32, at: i32): i32 {
  return load<u16>(state * (2 * ROW_WIDTH) + (i32(load<u8>(at, TEXT)) << 1), TABLE);
}

function follow(state: i32, at: i32): i32 {
  if (entryFor(state, at) == UNKNOWN) extendTable(state, load<u8>(at, TEXT));
  return entryFor(state, at);
}

/** MATCH, UNSURE, or START for no match, given the state at `from` and the place of the line's terminator. */
export function verdictOn(first: i32, from: i32, end: i32): i32 {
  let state = first;
  for (let at = from; at <= end && state >= START; at++) {
    const next = inline.always(entryFor(state, at));
    state = next == UNKNOWN ? follow(state, at) : next;
  }
  return state;
}

function endLine(stream: i32, end: i32, verdict: i32): void {
  store<i32>(stream, end + 1, STREAM_AT);
  store<i32>(stream, START, STREAM_STATE);
  if (verdict == START) return;
  const found = load<i32>(stream, STREAM_FOUND);
  store<i32>(found, (end << 2) | verdict);
  store<i32>(stream, found + 4, STREAM_FOUND);
}

/** Moves a stream on past `count` bytes that went well, and a stride that led to `state`, or else to whatever stopped it there. */
function settle(stream: i32, count: i32, state: i32): void {
  let at = load<i32>(stream, STREAM_AT) + count;
  if (state < START) {
    let next = load<i32>(stream, STREAM_STATE);
    for (const end = at + STRIDE; at < end; at++) {
      next = follow(next, at);
      if (next < START) {
        endLine(stream, lineEnd(at), next);
        return;
      }
    }
    store<i32>(stream, next, STREAM_STATE);
    store<i32>(stream, at, STREAM_AT);
  } else {
    store<i32>(stream, state, STREAM_STATE);
    store<i32>(stream, at + STRIDE, STREAM_AT);
  }
}

function leftOf(stream: i32): i32 {
  return load<i32>(stream, STREAM_END) - load<i32>(stream, STREAM_AT);
}

function afterFour(state: i32, at: i32): i32 {
  const second = inline.always(entryFor(inline.always(entryFor(state, at)), at + 1));
  return inline.always(entryFor(inline.always(entryFor(second, at + 2)), at + 3));
}

/** Moves all streams on together, by at least a stride and at most `most` bytes, until one of them reaches a verdict or a missing entry. */
function advanceAll(most: i32): void {
  const fromA = load<i32>(STREAMS, STREAM_AT);
  const fromB = load<i32>(STREAMS + STREAM_BYTES, STREAM_AT);
  const fromC = load<i32>(STREAMS + 2 * STREAM_BYTES, STREAM_AT);
  const fromD = load<i32>(STREAMS + 3 * STREAM_BYTES, STREAM_AT);
  let a = load<i32>(STREAMS, STREAM_STATE);
  let b = load<i32>(STREAMS + STREAM_BYTES, STREAM_STATE);
  let c = load<i32>(STREAMS + 2 * STREAM_BYTES, STREAM_STATE);
  let d = load<i32>(STREAMS + 3 * STREAM_BYTES, STREAM_STATE);
  let count = 0;
  while (true) {
    a = inline.always(afterFour(a, fromA + count));
    b = inline.always(afterFour(b, fromB + count));
    c = inline.always(afterFour(c, fromC + count));
    d = inline.always(afterFour(d, fromD + count));
    if (((a - START) | (b - START) | (c - START) | (d - START) | (most - count - 2 * STRIDE)) < 0) break;
    store<i32>(STREAMS, a, STREAM_STATE);
    store<i32>(STREAMS + STREAM_BYTES, b, STREAM_STATE);
    store<i32>(STREAMS + 2 * STREAM_BYTES, c, STREAM_STATE);
    store<i32>(STREAMS + 3 * STREAM_BYTES, d, STREAM_STATE);
    count += STRIDE;
  }
  settle(STREAMS, count, a);
  settle(STREAMS + STREAM_BYTES, count, b);
  settle(STREAMS + 2 * STREAM_BYTES, count, c);
  settle(STREAMS + 3 * STREAM_BYTES, count, d);
}

export function foundStart(number: i32): i32 {
  return FOUND + number * FOUND_BYTES;
}

export function foundEnd(number: i32): i32 {
  return load<i32>(STREAMS + number * STREAM_BYTES, STREAM_FOUND);
}

/** Lists the lines that match or may, stream by stream. The text is not empty. */
export function judgeLines(): void {
  const share = min(length, WINDOW_BYTES) / STREAM_COUNT;
  for (let number = 0, from = 0; number < STREAM_COUNT; number++) {
    const stream = STREAMS + number * STREAM_BYTES;
    store<i32>(stream, from, STREAM_AT);
    from = lineEnd(number == STREAM_COUNT - 1 ? length - 1 : share * (number + 1)) + 1;
    store<i32>(stream, from, STREAM_END);
    store<i32>(stream, START, STREAM_STATE);
    store<i32>(stream, foundStart(number), STREAM_FOUND);
  }
  while (true) {
    let most = length;
    for (let number = 0; number < STREAM_COUNT; number++) most = min(most, leftOf(STREAMS + number * STREAM_BYTES));
    if (most < STRIDE) break;
    advanceAll(most);
  }
  for (let stream = STREAMS; stream < STREAMS + STREAM_COUNT * STREAM_BYTES; stream += STREAM_BYTES) {
    while (leftOf(stream) > 0) {
      const at = load<i32>(stream, STREAM_AT);
      const end = lineEnd(at);
      endLine(stream, end, verdictOn(load<i32>(stream, STREAM_STATE), at, end));
    }
  }
}
