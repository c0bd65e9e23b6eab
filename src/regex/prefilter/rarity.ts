import type { CharSet } from "../../model/plan.ts";

/** Bytes by how often they come in source code, commonest first. The rest are rarer than all of these. */
const BY_FREQUENCY = " et_\tri\nsandoclpufm0E,)(;h*gvxTb-RISAC=.PNL>Mw1D/OkF2y\"G:XBU43}{HVq#&56W8<K+Y][Qz|!7\\%9'";
const COMMONEST = 0.06;
const DECAY = 0.95;
const RAREST = 0.0004;
/** Where there is other text than ASCII, most of it shares a few leading bytes. */
const LEADING_BYTE = 0.02;
const CONTINUING_BYTE = 0.002;

/** The share of all bytes that are below each value. */
const SHARE_BELOW = [0];
for (let byte = 0; byte < 0x100; byte++) {
  const rank = BY_FREQUENCY.indexOf(String.fromCharCode(byte));
  const ascii = rank < 0 ? RAREST : COMMONEST * DECAY ** rank;
  const beyondAscii = byte < 0xc0 ? CONTINUING_BYTE : LEADING_BYTE;
  SHARE_BELOW.push(SHARE_BELOW[byte] + (byte < 0x80 ? ascii : beyondAscii));
}

/** A guess at the share of a text's bytes that are in a set. It decides only how fast a search is. */
export function shareOf(bytes: CharSet): number {
  let share = 0;
  for (let i = 0; i < bytes.length; i += 2) share += SHARE_BELOW[bytes[i + 1] + 1] - SHARE_BELOW[bytes[i]];
  return Math.min(1, share);
}
