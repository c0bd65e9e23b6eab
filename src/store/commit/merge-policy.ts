export interface SegmentUse {
  readonly bytes: number;
  readonly liveBytes: number;
  /** False if it is only in memory, or its file has been removed. */
  readonly isOnDisk: boolean;
}

/** Merging larger ones would soon fill a builder's memory, and give as many segments again. */
const LARGE_BYTES = 128 << 20;
/** Every query visits every segment. */
const MAX_SMALL_SEGMENTS = 8;
/** Rewriting this much is too quick to be put off. */
const TINY_BYTES = 256 << 10;
const MIN_LIVE_SHARE = 0.6;

/**
 * Which segments to rewrite together. A small one joins when the others weigh half as much, so that the sizes that remain
 * grow geometrically: there are few of them, and each byte is rewritten a logarithmic number of times.
 */
export function chooseMerge<T extends SegmentUse>(segments: readonly T[]): T[] {
  const chosen = segments.filter(({ isOnDisk, liveBytes, bytes }) => !isOnDisk || liveBytes < MIN_LIVE_SHARE * bytes);
  const small = segments
    .filter((segment) => !chosen.includes(segment) && segment.liveBytes < LARGE_BYTES)
    .sort((a, b) => a.liveBytes - b.liveBytes);
  let bytes = chosen.reduce((sum, { liveBytes }) => sum + liveBytes, 0);
  for (const [i, segment] of small.entries()) {
    const isCrowded = small.length - i > MAX_SMALL_SEGMENTS;
    if (!isCrowded && (bytes === 0 || segment.liveBytes > 2 * bytes + TINY_BYTES)) break;
    chosen.push(segment);
    bytes += segment.liveBytes;
  }
  return chosen;
}
