import type { Plan } from "../../model/plan.ts";
import type { Lines, Scope, Snapshot } from "../../model/store.ts";
import { NumberList, sortedSet } from "../segment/numbers.ts";

const isCompound = (plan: Plan): boolean =>
  (plan.kind === "and" && plan.of.length > 0) || (plan.kind === "or" && plan.of.some(isCompound));

async function rowsHolding(snapshot: Snapshot, plan: Plan, scope: Scope): Promise<Uint32Array> {
  if (!("of" in plan) || !isCompound(plan)) return (await snapshot.candidates(plan, scope)).rows;
  if (plan.kind === "or") {
    const rows = new NumberList();
    for (const part of plan.of) for (const row of await rowsHolding(snapshot, part, scope)) rows.push(row);
    return sortedSet(rows.view());
  }
  let rows = await rowsHolding(snapshot, plan.of[0], scope);
  for (const part of plan.of.slice(1)) {
    const mask = new Uint8Array(scope.end);
    for (const row of rows) mask[row] = 1;
    rows = await rowsHolding(snapshot, part, { ...scope, mask });
  }
  return rows;
}

/** All lines of the files that may hold a plan, its parts on any of their lines. */
export async function candidateFiles(snapshot: Snapshot, plan: Plan, scope: Scope): Promise<Lines> {
  const rows = await rowsHolding(snapshot, plan, scope);
  const ranges = new Uint32Array(2 * rows.length).fill(1);
  for (const [i, row] of rows.entries()) ranges[2 * i + 1] += snapshot.rows.lineCount(row);
  return { rows, bounds: Uint32Array.from({ length: rows.length + 1 }, (_, i) => 2 * i), ranges };
}
