import { LF } from "./char-set.ts";

/** How many lines end in bytes[from, to). A last line without a terminator does not count. */
export function countLines(bytes: Uint8Array, from: number, to: number, terminator = LF): number {
  let count = 0;
  for (let at = from; at < to; at++) if (bytes[at] === terminator) count++;
  return count;
}
