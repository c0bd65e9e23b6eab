import { DowseError } from "../../base/errors.ts";
import { pathFrom } from "../../base/platform.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { BlameRange, HistorySource } from "../../model/repositories.ts";
import { blameInCheckout, blameInClone, type LineBlame } from "../../sources/git/blame.ts";
import { checkoutAround } from "../../sources/git/checkout.ts";
import { type Address, type LocatedFile, locateFile } from "./addresses.ts";

const MAX_LINES = 100_000;

async function blameLines(place: HistorySource, { ref, path }: LocatedFile, signal: AbortSignal): Promise<LineBlame[]> {
  if (place.kind === "clone") return ref ? blameInClone(place.path, ref.commit, path, { signal }) : [];
  const checkout = checkoutAround(place.path);
  return checkout ? blameInCheckout(checkout, pathFrom(checkout.root, `${place.path}/${path}`), { signal }) : [];
}

/** The commit that last changed each line of an indexed file. */
export async function blame(corpus: Corpus, address: Address, signal: AbortSignal) {
  const file = locateFile(corpus, address);
  const lineCount = corpus.snapshot.rows.lineCount(file.row);
  if (lineCount > MAX_LINES)
    throw new DowseError("too-large", `${file.path} has over ${MAX_LINES} lines; run git blame in a checkout`);
  // A checkout's file may have changed since it was indexed, and then has more lines or fewer.
  const lines = await blameLines(corpus.historyOf(file.repository), file, signal);
  const ranges: BlameRange[] = [];
  for (let start = 0, end = 1; end <= lineCount; end++) {
    if (end < lineCount && lines[end] === lines[start]) continue;
    ranges.push({ from: start + 1, to: end, commit: null, ...lines[start] });
    start = end;
  }
  return { ranges };
}
