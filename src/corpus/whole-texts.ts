import type { Snapshot } from "../model/store.ts";
import { spanningLines } from "./line-sets.ts";

/** All stored text of some ascending rows. Each has a buffer of its own, as a thread is sent the whole of one. */
export async function wholeTexts(
  snapshot: Snapshot,
  wanted: readonly number[],
  signal: AbortSignal | undefined,
): Promise<Map<number, Buffer>> {
  const { rows } = snapshot;
  const texts = new Map(wanted.map((row) => [row, Buffer.allocUnsafeSlow(rows.size(row))]));
  const lines = spanningLines(wanted.map((row) => [row, 1, rows.lineCount(row) + 1]));
  for await (const { bytes, bounds, rows: owners, offsets } of snapshot.read(lines, { signal }))
    for (let i = 0; i < owners.length; i++)
      bytes.copy(texts.get(owners[i]) as Buffer, offsets[i], bounds[i], bounds[i + 1]);
  return texts;
}
