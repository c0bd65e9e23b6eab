import type { CallOptions, Corpus, Outlines } from "../../model/corpus.ts";
import type { SegmentSnapshot } from "../../store/snapshot/segment-snapshot.ts";
import { HealingSnapshot, type Repair } from "./healing-snapshot.ts";
import type { OutlineKeeper } from "./outline-keeper.ts";

/** The snapshots of one query, which stay open until it releases them. */
export interface Lease extends Pick<Corpus, "snapshot" | "listing" | "outlines"> {
  release(): void;
}

/** Takes over the hold on `held`. */
export function leaseOf(
  held: SegmentSnapshot,
  repair: Repair,
  keeper: OutlineKeeper,
  options: CallOptions,
  onRelease?: () => void,
): Lease {
  const text = new HealingSnapshot(held, repair);
  const snapshots = [text];
  const repairOutlines: Repair = (_, fault) => text.healing((current) => keeper.repair(current, fault, options));
  return {
    snapshot: text,
    listing: held.table.listing,
    async outlines(rows): Promise<Outlines> {
      const { snapshot, pending } = await text.healing((current) => keeper.snapshot(current, rows, options));
      snapshots.push(new HealingSnapshot(snapshot, repairOutlines));
      return { snapshot: snapshots[snapshots.length - 1], pending };
    },
    release() {
      if (snapshots.length > 0) onRelease?.();
      for (const snapshot of snapshots.splice(0)) snapshot.release();
    },
  };
}
