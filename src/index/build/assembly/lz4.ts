// Compresses to LZ4's block format. A binding to the C library would copy each small block out of this memory, allocate a
// buffer for the result, and on the reading side could not stop at the line that is wanted.
import { reserveOutput } from "./output";
import { sharedLength } from "./words";

const MIN_MATCH = 4;
const MAX_DISTANCE: usize = 0xffff;
/** The format wants a block's last match to start 12 bytes, and to end 5 bytes, before the block's end. */
const LAST_START = 12;
const LAST_LITERALS = 5;
const HASH_BITS = 13;
/** Where each hash of four bytes was last seen. Stale entries do no harm, as a match is checked, so it is never cleared. */
const RECENT = memory.data(4 << HASH_BITS);

/** Notes a position, and returns the one noted before it for the same hash. */
function remember(at: usize): usize {
  const slot = RECENT + 4 * ((load<u32>(at) * 2654435761) >> (32 - HASH_BITS));
  const earlier = load<u32>(slot);
  store<u32>(slot, at);
  return earlier;
}

function writeLength(start: usize, length: usize): usize {
  let out = start;
  let rest = length;
  for (; rest >= 0xff; rest -= 0xff) store<u8>(out++, 0xff);
  store<u8>(out, rest);
  return out + 1;
}

function writeLiterals(start: usize, from: usize, count: usize, matchCode: usize): usize {
  store<u8>(start, (min(count, 15) << 4) | min(matchCode, 15));
  const out = count < 15 ? start + 1 : writeLength(start + 1, count - 15);
  let at: usize = 0;
  do {
    v128.store(out + at, v128.load(from + at));
    at += 16;
  } while (at < count);
  return out + count;
}

/** Writes to the output, and returns the size. */
export function compress(start: usize, end: usize): usize {
  const first = reserveOutput(end - start + (end - start) / 0xff + 32);
  let out = first;
  let literals = start;
  for (let at = start; at + LAST_START <= end; ) {
    let match = inline.always(remember(at));
    const isNear = match - start < at - start && at - match <= MAX_DISTANCE;
    if (load<u32>(match) !== load<u32>(at) || !isNear) {
      at++;
      continue;
    }
    const to = at + inline.always(sharedLength(at, match, i32(end - LAST_LITERALS - at)));
    inline.always(remember(at + 1));
    while (at > literals && match > start && load<u8>(at - 1) === load<u8>(match - 1)) {
      at--;
      match--;
    }
    const code = to - at - MIN_MATCH;
    out = inline.always(writeLiterals(out, literals, at - literals, code));
    store<u16>(out, at - match);
    out = code < 15 ? out + 2 : writeLength(out + 2, code - 15);
    inline.always(remember(to - 2));
    inline.always(remember(to - 1));
    at = to;
    literals = to;
  }
  return writeLiterals(out, literals, end - literals, 0) - first;
}
