import { lstatSync, type Stats, statSync } from "node:fs";

/** The coarsest clock of a file system. Within it, a second change could leave a file's times as they are. */
const TICK_MS = 20;

/** Differs whenever the file may have changed. */
export function stampOf(path: string): string {
  let stats: Stats;
  try {
    if (!lstatSync(path, { throwIfNoEntry: false })) return "";
    stats = statSync(path);
  } catch {
    // Reading the file then tells why.
    return `unknown ${performance.now()}`;
  }
  const tick = stats.ctimeMs % 1000 === 0 ? 2000 : TICK_MS;
  const unsettled = Math.abs(Date.now() - stats.ctimeMs) < tick ? performance.now() : 0;
  return `${stats.ino} ${stats.size} ${stats.ctimeMs} ${unsettled}`;
}
