import { type Stats, statSync } from "node:fs";
import { tryOr } from "../../base/errors.ts";
import { type Listing, STAMP_WIDTH } from "../../model/listing.ts";
import { nativePath, rangeOfPath } from "../../text/paths.ts";
import { statsAt } from "../entries.ts";

/** The kernel stamps files from a clock that ticks every 1 to 16 ms. */
const FINE_MARGIN_MS = 30;
/** Some file systems keep whole seconds, and FAT only even ones. */
const COARSE_MARGIN_MS = 2000 + FINE_MARGIN_MS;
/** A time further ahead comes from a clock that was set back. Distrusting it would reread the file for ever. */
const MAX_SKEW_MS = 10 * 60 * 1000;
/** A directory with fewer than `minFiles` is not sampled, as comparing them all takes a few milliseconds. */
const SAMPLE = { size: 32, minFiles: 512 };

/** The ctime, or NaN if another write could still leave it as it is. `now` must be from before the stat. */
export function trustedCtime({ ctimeMs }: Pick<Stats, "ctimeMs">, now: number): number {
  const age = now - ctimeMs;
  return age > (ctimeMs % 1000 === 0 ? COARSE_MARGIN_MS : FINE_MARGIN_MS) || age < -MAX_SKEW_MS ? ctimeMs : Number.NaN;
}

/** Whether a file still has the stamp that the listing of `root` gives it. */
export function isAsListed(root: string, { paths, stamps }: Listing, row: number): boolean {
  const at = row * STAMP_WIDTH;
  const stats = tryOr(undefined, () => statsAt(`${root}/${paths[row]}`));
  return (
    stats?.size === stamps[at] &&
    stats.mtimeMs === stamps[at + 1] &&
    stats.ctimeMs === stamps[at + 2] &&
    stats.ino === stamps[at + 3]
  );
}

/** Whether a sample shows that most files of a large directory have changed since they were listed. */
export function isMostlyChanged(root: string, listing: Listing, under: string): boolean {
  const { start, end } = rangeOfPath(listing.paths, under);
  if (end - start < SAMPLE.minFiles) return false;
  const rows = Array.from({ length: SAMPLE.size }, (_, i) => start + Math.floor((i * (end - start)) / SAMPLE.size));
  return rows.filter((row) => !isAsListed(root, listing, row)).length > SAMPLE.size / 2;
}

/**
 * Equal for a path at two moments only if it did not change, so it is NaN just after a write. Of a directory, only its
 * existence counts. A link that leads nowhere differs from no file at all.
 */
export function signatureOf(path: string): string | number {
  const now = Date.now();
  return tryOr("out of reach", () => {
    const own = statsAt(path);
    const stats = own?.isSymbolicLink() ? statSync(nativePath(path)) : own;
    if (!stats?.isFile()) return stats ? "no file" : "absent";
    const ctime = trustedCtime(stats, now);
    return Number.isNaN(ctime) ? ctime : `${stats.size} ${stats.mtimeMs} ${ctime} ${stats.ino}`;
  });
}

/** A few files that no watch covers, whose changes are found by looking at each. */
export class PolledFiles {
  readonly #signatures = new Map<string, string | number>();

  /** To be called before the file is read. */
  add(path: string): void {
    if (!this.#signatures.has(path)) this.#signatures.set(path, signatureOf(path));
  }

  haveChanged(): boolean {
    for (const [path, signature] of this.#signatures) if (signatureOf(path) !== signature) return true;
    return false;
  }
}
