import type { Plan } from "../../model/plan.ts";
import { LONG_WORD_BYTES } from "../../model/plan.ts";
import type { CandidateOptions, Lines, Passages, ReadOptions, Rows, Scope, Snapshot, Word } from "../../model/store.ts";
import { EditDistance } from "../../text/edit-distance.ts";
import { keyOf } from "../../text/words.ts";
import type { SizeRange } from "../lookup/word-lookup.ts";
import type { Ranges } from "../postings/line-set.ts";
import { omissionsOf } from "../row-table.ts";
import { NumberList, sortedSet } from "../segment/numbers.ts";
import type { Placement, SegmentLike } from "./placement.ts";
import { linesOfRows } from "./row-lines.ts";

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
async function candidateFiles(snapshot: Snapshot, plan: Plan, scope: Scope): Promise<Lines> {
  const rows = await rowsHolding(snapshot, plan, scope);
  const ranges = new Uint32Array(2 * rows.length).fill(1);
  for (const [i, row] of rows.entries()) ranges[2 * i + 1] += snapshot.rows.lineCount(row);
  return { rows, bounds: Uint32Array.from({ length: rows.length + 1 }, (_, i) => 2 * i), ranges };
}

export function rowsOf(placement: Placement<SegmentLike>): Rows {
  const { listing, kinds, partBounds } = placement.table;
  return {
    paths: listing.paths,
    kinds,
    omissions: omissionsOf(placement.table),
    size(row) {
      let size = 0;
      for (let part = partBounds[row]; part < partBounds[row + 1]; part++) size += placement.size(part);
      return size;
    },
    lineCount(row) {
      let count = 0;
      for (let part = partBounds[row]; part < partBounds[row + 1]; part++) count += placement.lineCount(part);
      return count;
    },
  };
}

/** A word of the vocabulary. Its lines, which may all be out of scope, are worked out only when they are asked for. */
export type FoundWord = [spelling: string, lines: () => Lines];

const bySpelling = ([a]: FoundWord, [b]: FoundWord): number => (a < b ? -1 : 1);
const bySize = (a: FoundWord, b: FoundWord): number =>
  Buffer.byteLength(a[0]) - Buffer.byteLength(b[0]) || bySpelling(a, b);

/** What the embedded index and a cluster do alike, given how each finds words and lines in what holds its text. */
export abstract class PlacedSnapshot<Held extends SegmentLike> implements Snapshot {
  readonly rows: Rows;
  readonly placement: Placement<Held>;

  constructor(placement: Placement<Held>, rows = rowsOf(placement)) {
    this.rows = rows;
    this.placement = placement;
  }

  async words(key: string, edits: number, scope: Scope): Promise<Word[]> {
    const distance = new EditDistance(key, edits);
    return (await this.findWords(key, edits, scope))
      .sort(bySpelling)
      .map(([spelling, linesOf]) => ({ spelling, edits: distance.to(keyOf(spelling)) as number, lines: linesOf() }))
      .filter(({ lines }) => lines.rows.length > 0)
      .sort((a, b) => a.edits - b.edits);
  }

  /** Looks among ever longer words, as a short prefix has far too many to go through all. */
  async completions(key: string, edits: number, scope: Scope, count: number): Promise<Word[]> {
    const [distance, words] = [new EditDistance(key, edits), [] as Word[]];
    for (let least = 0, round = 0; least < LONG_WORD_BYTES && words.length < count; round++) {
      const most = Math.min(Buffer.byteLength(key) + this.completionBytes(key, round), LONG_WORD_BYTES - 1);
      for (const [spelling, linesOf] of (await this.findWords(key, edits, scope, { least, most })).sort(bySize)) {
        const lines = linesOf();
        if (lines.rows.length > 0)
          words.push({ spelling, edits: distance.toStartOf(keyOf(spelling)) as number, lines });
        if (words.length === count) break;
      }
      least = most + 1;
    }
    return words;
  }

  async candidates(plan: Plan, scope: Scope, { unit, exact = false }: CandidateOptions = {}): Promise<Lines> {
    if (unit === "file") return candidateFiles(this, plan, scope);
    return linesOfRows(this.placement, await this.narrow(plan, scope, exact), scope);
  }

  abstract read(lines: Lines, options?: ReadOptions): AsyncIterable<Passages>;

  /** The whole words within some edits of a key, or with `sizes` those of such a size that start within them. */
  protected abstract findWords(key: string, edits: number, scope: Scope, sizes?: SizeRange): Promise<FoundWord[]>;

  /** By how many bytes the completions that are sought in a round, counted from 0, may be longer than their key. */
  protected abstract completionBytes(key: string, round: number): number;

  /** Per segment or pack, its lines that may hold a plan. */
  protected abstract narrow(plan: Plan, scope: Scope, isExact: boolean): Promise<readonly Ranges[]>;
}
