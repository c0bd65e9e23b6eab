// Counts and filters whole lines with the kernel.
import type { Passages } from "../model/store.ts";
import { LF } from "./char-set.ts";
import type { Matcher } from "./matcher.ts";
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

/** The lines that match, each as a passage of its own, in new memory. The given bytes are overwritten. */
export function matchingPassages(source: Passages, matcher: Matcher): Passages {
  const { bytes } = source;
  const found = matcher.matchingLines(bytes, 0, bytes.length);
  const count = found.length / 3;
  const bounds = new Uint32Array(count + 1);
  const rows = new Uint32Array(count);
  const lines = new Uint32Array(count);
  const offsets = new Float64Array(count);
  let passage = -1;
  let lineShift = 0;
  for (let i = 0; i < count; i++) {
    const start = found[3 * i];
    if (passage < 0 || start >= source.bounds[passage + 1]) {
      do passage++;
      while (start >= source.bounds[passage + 1]);
      const before = start === source.bounds[passage] ? 0 : countLines(bytes, source.bounds[passage], start);
      lineShift = source.lines[passage] + before - found[3 * i + 2];
    }
    rows[i] = source.rows[passage];
    lines[i] = found[3 * i + 2] + lineShift;
    offsets[i] = source.offsets[passage] + start - source.bounds[passage];
    bounds[i + 1] = bounds[i] + found[3 * i + 1] - start;
  }
  for (let i = 0, next = 1; i < count; i = next++) {
    while (next < count && found[3 * next] === found[3 * next - 2]) next++;
    bytes.copyWithin(bounds[i], found[3 * i], found[3 * next - 2]);
  }
  const kept = Buffer.allocUnsafeSlow(bounds[count]);
  bytes.copy(kept);
  return { bytes: kept, bounds, rows, lines, offsets };
}
