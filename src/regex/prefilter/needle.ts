import type { CharSet } from "../../model/plan.ts";
import { inRanges } from "../../text/words.ts";
import { fromRanges, intersection, isAsciiSet, type Range, sizeOf } from "../char-set.ts";
import { isUnit, type Leaf, type Unit } from "../expression.ts";
import { encodingsOf } from "../utf8.ts";
import { ANYTHING, both, type Neighbour, neighbourAt } from "./neighbour.ts";

/** A fixed number of bytes, each from a set, between two neighbours that are not part of it. */
export interface Needle {
  readonly sets: readonly CharSet[];
  readonly before: Neighbour;
  readonly after: Neighbour;
  /** Whether each occurrence is a match of the leaves that it was made from. */
  readonly exact: boolean;
  /** The encodings that it leaves out for being longer than their fellows, as the Kelvin sign's is than `k`. */
  readonly omitted: readonly (readonly Range[])[];
}

const MAX_NEEDLE_BYTES = 256;
const MAX_NON_ASCII_MEMBERS = 8;

/** Whether a unit can be part of a needle. */
export function fitsNeedle({ kind, set }: Unit, terminator: number): boolean {
  if (set[0] <= terminator && inRanges(set, terminator)) return false;
  return kind === "byte" || isAsciiSet(set) || sizeOf(intersection(set, [0x80, Infinity])) <= MAX_NON_ASCII_MEMBERS;
}

/** The set at each byte of a character's shortest encodings, and its other encodings. */
function bytesOf({ set }: Unit): { columns: CharSet[]; longer: Range[][] } {
  const encodings = encodingsOf(set);
  const shortest = encodings.filter(({ length }) => length === encodings[0].length);
  const columns = shortest[0].map((_, i) => fromRanges(shortest.map((ranges) => ranges[i])));
  return { columns, longer: encodings.slice(shortest.length) };
}

/** The needle for leaves that follow each other in a match. There must be a unit among them, and all must fit. */
export function needleOf(leaves: readonly Leaf[], terminator: number): Needle {
  const first = leaves.findIndex(isUnit);
  const last = leaves.findLastIndex(isUnit);
  const sets: CharSet[] = [];
  const omitted: Range[][] = [];
  const neighbours = { before: ANYTHING, after: ANYTHING };
  let exact = true;
  for (let at = 0; at < leaves.length; at++) {
    const leaf = leaves[at];
    if (isUnit(leaf) && (leaf.kind === "byte" || isAsciiSet(leaf.set))) {
      sets.push(leaf.set);
    } else if (isUnit(leaf)) {
      const { columns, longer } = bytesOf(leaf);
      if (columns.length > 1 && columns.filter((column) => sizeOf(column) > 1).length > 1) exact = false;
      sets.push(...columns);
      omitted.push(...longer);
    } else if (at > first && at < last) {
      exact = false;
    } else {
      const side = at < first ? "before" : "after";
      const neighbour = neighbourAt(leaf, leaves[at < first ? first : last] as Unit, side, terminator);
      neighbours[side] = both(neighbours[side], neighbour);
      exact &&= neighbour.exact;
    }
  }
  if (sets.length <= MAX_NEEDLE_BYTES) return { sets, ...neighbours, exact, omitted };
  return { sets: sets.slice(0, MAX_NEEDLE_BYTES), before: neighbours.before, after: ANYTHING, exact: false, omitted };
}

/** One more needle, if any is needed, that finds the characters which the others leave out. */
export function needlesForOmitted(needles: readonly Needle[]): Needle[] {
  const omitted = needles.flatMap((needle) => needle.omitted);
  if (omitted.length === 0) return [];
  const sets = [0, 1].map((i) => fromRanges(omitted.map((ranges) => ranges[i])));
  return [{ sets, before: ANYTHING, after: ANYTHING, exact: false, omitted: [] }];
}

export const NON_ASCII_NEEDLE: Needle = {
  sets: [[0x80, 0xff]],
  before: ANYTHING,
  after: ANYTHING,
  exact: false,
  omitted: [],
};
