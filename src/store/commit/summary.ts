import { type Listing, STAMP_WIDTH } from "../../model/listing.ts";
import type { Omission } from "../../model/page.ts";
import { FileKind } from "../../model/store.ts";
import { omissionsOf, type RowTable } from "../row-table.ts";

export interface IndexSummary {
  /** The tree's real path. */
  readonly root: string;
  readonly files: number;
  /** Those of them that are binary, and found by their paths only. */
  readonly binaryFiles: number;
  /** The size of the others. */
  readonly bytes: number;
  readonly omissions: readonly Omission[];
}

export function countsOf(
  kinds: Uint8Array,
  { stamps }: Listing,
): Pick<IndexSummary, "files" | "binaryFiles" | "bytes"> {
  let [binaryFiles, bytes] = [0, 0];
  for (const [row, kind] of kinds.entries()) {
    if (kind === FileKind.binary) binaryFiles++;
    else if (kind !== FileKind.omitted) bytes += stamps[row * STAMP_WIDTH];
  }
  return { files: kinds.length, binaryFiles, bytes };
}

export function summaryOf(root: string, table: RowTable): IndexSummary {
  return { root, ...countsOf(table.kinds, table.listing), omissions: omissionsOf(table) };
}
