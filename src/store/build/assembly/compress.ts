// Compresses a block, as segment/format.ts describes.
import { MAX_DISTANCE, MIN_MATCH } from "../../segment/format";
import { reserveOutput } from "./output";
import { sharedLength } from "./words";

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

function isMatch(earlier: usize, at: usize, start: usize): bool {
  return load<u32>(earlier) === load<u32>(at) && earlier - start < at - start && at - earlier <= usize(MAX_DISTANCE);
}

function writeLength(start: usize, length: usize): usize {
  let out = start;
  let rest = length;
  for (; rest >= 0xff; rest -= 0xff) store<u8>(out++, 0xff);
  store<u8>(out, rest);
  return out + 1;
}

/** The byte whose high half is free for the next count of literals, or 0. */
let sharedByte: usize = 0;

function writeLiterals(start: usize, from: usize, count: usize): usize {
  let out = start;
  if (sharedByte === 0) {
    sharedByte = out;
    store<u8>(out++, min(count, 15));
  } else {
    store<u8>(sharedByte, load<u8>(sharedByte) | (min(count, 15) << 4));
    sharedByte = 0;
  }
  if (count >= 15) out = writeLength(out, count - 15);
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
  sharedByte = 0;
  for (let at = start; at + MIN_MATCH < end; ) {
    let match = inline.always(remember(at));
    if (!inline.always(isMatch(match, at, start))) {
      at++;
      continue;
    }
    let to = at + inline.always(sharedLength(at, match, i32(end - 1 - at)));
    // A match that starts a byte later may well be longer.
    const later = inline.always(remember(at + 1));
    if (later !== match + 1 && inline.always(isMatch(later, at + 1, start))) {
      const laterTo = at + 1 + inline.always(sharedLength(at + 1, later, i32(end - 2 - at)));
      if (laterTo > to + 2) {
        at++;
        match = later;
        to = laterTo;
      }
    }
    while (at > literals && match > start && load<u8>(at - 1) === load<u8>(match - 1)) {
      at--;
      match--;
    }
    const code = to - at - MIN_MATCH;
    out = inline.always(writeLiterals(out, literals, at - literals));
    store<u16>(out, ((at - match) << 4) | min(code, 15));
    out = code < 15 ? out + 2 : writeLength(out + 2, code - 15);
    inline.always(remember(to - 2));
    inline.always(remember(to - 1));
    at = to;
    literals = to;
  }
  return writeLiterals(out, literals, end - literals) - first;
}
