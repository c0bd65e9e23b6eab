import { showsEveryFile } from "../print/options.ts";
import type { ScannerParts } from "./scanner.ts";

/** How far an index can stand in for the files. */
export type IndexUse =
  /** Its matching lines are all that is printed. */
  | "lines"
  /** It rules files out, and the others are read from disk. */
  | "files"
  /** It holds other text than is searched, or a file without a match is printed too. */
  | "none";

export function indexUseOf({ scan, submatches, converter }: ScannerParts): IndexUse {
  const { invert, passthru, encoding, before, after, stopOnNonmatch } = scan.search;
  const { nullData, multiline } = submatches.pattern;
  if (invert || passthru || showsEveryFile(scan.print) || encoding !== "auto" || nullData || converter) return "none";
  return before + after > 0 || multiline || stopOnNonmatch ? "files" : "lines";
}

/** Whether a search can see past a file's first NUL, where the index stops. */
export function readsPastNul({ binary, submatches }: ScannerParts): boolean {
  return binary.atNul !== "stop" || binary.isMapped || submatches.pattern.multiline === true;
}
