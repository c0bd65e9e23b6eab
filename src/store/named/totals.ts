import type { RepositoryTable, Totals } from "../../model/repositories.ts";
import type { Rows, Scope } from "../../model/store.ts";

/** Of the rows in a scope. `defaults` has those of default branches. */
export function totalsOf(
  { start, end, mask }: Scope,
  rows: Rows,
  defaults: Scope,
  { lastCommitOf }: RepositoryTable,
): Totals {
  const totals = { rows: 0, bytes: 0, lines: 0, defaultRows: 0, defaultLines: 0, changedAt: 0 };
  for (let row = start; row < end; row++) {
    if (mask?.[row] === 0) continue;
    const lines = rows.lineCount(row);
    totals.rows++;
    totals.bytes += rows.size(row);
    totals.lines += lines;
    totals.changedAt = Math.max(totals.changedAt, lastCommitOf(row)?.date ?? 0);
    if (defaults.mask?.[row] === 0) continue;
    totals.defaultRows++;
    totals.defaultLines += lines;
  }
  return totals;
}
