import { EditDistance } from "./edit-distance.ts";

const SUGGESTION_EDITS = 2;

/** The name that a mistyped or shortened one most likely stands for. */
export function nearestName(typed: string, names: readonly string[]): string | undefined {
  const distance = new EditDistance(typed, typed.length < 5 ? 1 : SUGGESTION_EDITS);
  const edits = names.map((name) => distance.to(name) ?? Number.POSITIVE_INFINITY);
  const fewest = Math.min(...edits);
  if (Number.isFinite(fewest)) return names[edits.indexOf(fewest)];
  return typed.length < 3 ? undefined : names.find((name) => name.startsWith(typed));
}
