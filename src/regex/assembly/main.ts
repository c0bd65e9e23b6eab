// Finds needles and line ends in a window of text, 16 or more bytes at a time.
import { MATCH, START, UNSURE } from "../automaton-table";
import { foundEnd, foundStart, judgeLines, STREAM_COUNT, verdictOn } from "./automaton";
import { lookUp } from "./dictionary";
import { find, isExact, lengthOf, linkOf, NOWHERE, placeOf, setPlace } from "./needle";
import { countLines, length, lineEnd, lineStart, OUTPUT, OUTPUT_WORDS } from "./text";

export { setWordRangeCount, WORD_RANGES } from "./neighbours";
export { countLines, nonAsciiBytes, OUTPUT, OUTPUT_WORDS, open, PADDING, TABLE, TEXT } from "./text";

const FIRST_LISTED = 0;
const DICTIONARY = 4;
const UNCONFIRMED: i32 = 1 << 31;

/** The needle of the dictionary that occurs next, or 0. */
let lookedUp: i32 = 0;

function rewind(program: i32): void {
  for (let link = load<i32>(program, FIRST_LISTED); link != 0; link = linkOf(program + link))
    setPlace(program + link, -1);
  const dictionary = load<i32>(program, DICTIONARY);
  lookedUp = dictionary == 0 ? 0 : lookUp(program, program + dictionary, 0);
}

/** The needle that occurs first from `from` on, the earliest in the program if several do; or 0. */
function advance(program: i32, from: i32): i32 {
  if (lookedUp != 0 && placeOf(lookedUp) < from)
    lookedUp = lookUp(program, program + load<i32>(program, DICTIONARY), from);
  let first = lookedUp;
  let firstAt = first == 0 ? NOWHERE : placeOf(first);
  for (let link = load<i32>(program, FIRST_LISTED); link != 0; link = linkOf(program + link)) {
    const needle = program + link;
    if (placeOf(needle) < from) setPlace(needle, find(needle, from));
    if (placeOf(needle) < firstAt || (placeOf(needle) == firstAt && needle < first)) {
      first = needle;
      firstAt = placeOf(needle);
    }
  }
  return first;
}

export function holdsNeedle(program: i32): bool {
  rewind(program);
  return advance(program, 0) != 0;
}

function putLine(words: i32, start: i32, end: i32, line: i32, verdict: i32): i32 {
  if (verdict == START) return words;
  store<i32>(words << 2, start, OUTPUT);
  store<i32>(words << 2, end, OUTPUT + 4);
  store<i32>(words << 2, verdict == UNSURE ? line | UNCONFIRMED : line, OUTPUT + 8);
  return words + 3;
}

/**
 * Writes the start, the terminator's place and the number of each line that may match, among those that hold a needle
 * and have at least `minLength` bytes. The number has its sign bit set unless the line surely matches. Returns the count of words.
 */
export function findLines(program: i32, minLength: i32): i32 {
  rewind(program);
  let words = 0;
  let line = 0;
  for (let from = 0; from < length; line++) {
    const needle = advance(program, from);
    if (needle == 0) break;
    const hit = placeOf(needle);
    const start = lineStart(hit);
    const end = lineEnd(hit);
    if (start > from) line += countLines(from, start);
    if (end - start >= minLength)
      words = putLine(words, start, end, line, isExact(needle) ? MATCH : verdictOn(START, start, end));
    from = end + 1;
  }
  return words;
}

/** The same among all lines of at least `minLength` bytes. */
export function findLongLines(minLength: i32): i32 {
  let words = 0;
  let line = 0;
  let counted = 0;
  for (let start = 0; start < length && start + minLength <= length; ) {
    const next = lineStart(start + minLength);
    if (next > start) {
      start = next;
      continue;
    }
    const end = lineEnd(start + minLength);
    line += countLines(counted, start);
    counted = start;
    words = putLine(words, start, end, line, verdictOn(START, start, end));
    start = end + 1;
  }
  return words;
}

/** The same among all lines. */
export function findAnyLines(): i32 {
  judgeLines();
  let words = 0;
  let line = 0;
  let counted = 0;
  for (let stream = 0; stream < STREAM_COUNT; stream++) {
    for (let found = foundStart(stream); found < foundEnd(stream); found += 4) {
      const end = <i32>(load<u32>(found) >>> 2);
      const start = lineStart(end);
      line += countLines(counted, start);
      counted = start;
      words = putLine(words, start, end, line, load<i32>(found) & 3);
    }
  }
  return words;
}

/** Writes the start and end of each match. Returns the count of words, or -1 if the needles cannot tell them all. */
export function findSpans(program: i32): i32 {
  rewind(program);
  let needle = advance(program, 0);
  // The match around an inexact needle may start before, or lie within, that of any other.
  for (let link = load<i32>(program, FIRST_LISTED); link != 0; link = linkOf(program + link)) {
    if (placeOf(program + link) != NOWHERE && !isExact(program + link)) return -1;
  }
  let words = 0;
  for (; needle != 0; words += 2) {
    if (!isExact(needle) || words == OUTPUT_WORDS) return -1;
    const end = placeOf(needle) + lengthOf(needle);
    store<i32>(words << 2, placeOf(needle), OUTPUT);
    store<i32>(words << 2, end, OUTPUT + 4);
    needle = advance(program, end);
  }
  return words;
}
