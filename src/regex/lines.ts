import { LF } from "./char-set.ts";
import { textWindow, WINDOW_BYTES } from "./window.ts";

/** How many lines end in bytes[from, to). A last line without a terminator does not count. */
export function countLines(bytes: Uint8Array, from: number, to: number, terminator = LF): number {
  const window = textWindow();
  let count = 0;
  for (let start = from; start < to; start += WINDOW_BYTES) {
    const end = Math.min(to, start + WINDOW_BYTES);
    window.open(bytes, start, end, terminator);
    count += window.kernel.countLines(0, end - start);
  }
  return count;
}
