// What every kind of page shares.
import { DowseError } from "../model/errors.ts";
import type { Omission } from "../model/page.ts";
import type { View } from "../model/view.ts";

/** An option that is a count, or 0 for all. */
export function countOf(name: string, value: number): number {
  if (Number.isInteger(value) && value >= 0) return value || Number.POSITIVE_INFINITY;
  throw new DowseError("bad-argument", `${name} must be a whole number, or 0 for all, not ${value}`);
}

/** What the index lacks of a view's directory. */
export function omissionsOf({ snapshot, prefix }: View): Omission[] {
  return snapshot.rows.omissions
    .filter(({ path }) => `${path}/`.startsWith(prefix))
    .map(({ path, reason }) => ({ path: path.slice(prefix.length) || ".", reason }));
}
