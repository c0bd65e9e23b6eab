// Finds any of many needles in one pass. ../prefilter/program.ts describes the tables and the hash.
import { linkOf, NOWHERE, occursAt, setPlace } from "./needle";
import { length, TEXT } from "./text";

const HEAD_BYTES = 0;
const SLOT_SHIFT = 4;
const FILTER = 8;
const SLOTS = FILTER + (1 << 15);
const PREFIX_ONLY = 1;
const MAX_KEY_BYTES = 256;

/** The earliest needle of the program that occurs at `start`, or 0. */
function needleAt(program: i32, dictionary: i32, start: i32, headHash: u32): i32 {
  const shift = load<u32>(dictionary, SLOT_SHIFT);
  let earliest = NOWHERE;
  let hash = headHash;
  for (let depth = load<i32>(dictionary, HEAD_BYTES); depth <= MAX_KEY_BYTES; depth++) {
    const slot = load<i32>(dictionary + ((hash >>> shift) << 2), SLOTS);
    if (slot == 0) break;
    for (let link = slot; link > PREFIX_ONLY && link < earliest; link = linkOf(program + link)) {
      if (occursAt(program + link, start)) earliest = link;
    }
    hash = (hash + (<u32>load<u8>(start + depth, TEXT) | 0x20)) * 0x9e3779b1;
  }
  return earliest == NOWHERE ? 0 : program + earliest;
}

/** The needle that occurs first from `from` on, with its place set; or 0. */
export function lookUp(program: i32, dictionary: i32, from: i32): i32 {
  const mask = u64.MAX_VALUE >>> (64 - 8 * load<u32>(dictionary, HEAD_BYTES));
  const end = length;
  for (let start = from; start < end; start++) {
    const head = (load<u64>(start, TEXT) | (<u64>0x20202020 * 0x100000001)) & mask;
    const hash = <u32>head * 0x9e3779b1 + <u32>(head >>> 32) * 0x85ebca6b;
    if (((load<u32>(dictionary + ((hash >>> 19) << 2), FILTER) >>> (hash >>> 14)) & 1) == 0) continue;
    const needle = needleAt(program, dictionary, start, hash);
    if (needle == 0) continue;
    setPlace(needle, start);
    return needle;
  }
  return 0;
}
