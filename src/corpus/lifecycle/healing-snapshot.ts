import { type DowseError, isDamage } from "../../base/errors.ts";
import type { Listing } from "../../model/listing.ts";
import type { Plan } from "../../model/plan.ts";
import type { CandidateOptions, Lines, Passages, ReadOptions, Rows, Scope, Snapshot, Word } from "../../model/store.ts";
import { countLines } from "../../regex/lines.ts";
import type { SegmentSnapshot } from "../../store/snapshot/segment-snapshot.ts";

/** Gives a held snapshot with the same rows as the damaged one. */
export type Repair = (damaged: SegmentSnapshot, fault: DowseError) => Promise<SegmentSnapshot>;

/** Damage that a rebuild does not cure, as from a failing disk, is the caller's to hear of. */
const MAX_REPAIRS = 2;

/** Those of `lines` that come after the passages that were already given. */
function linesAfter({ rows, bounds, ranges }: Lines, given: Passages): Lines {
  const last = given.rows.length - 1;
  const next = given.lines[last] + countLines(given.bytes, given.bounds[last], given.bounds[last + 1]);
  let first = rows.indexOf(given.rows[last]);
  const rest = { bounds: bounds.slice(), ranges: ranges.slice() };
  while (rest.bounds[first] < bounds[first + 1] && ranges[rest.bounds[first] + 1] <= next) rest.bounds[first] += 2;
  if (rest.bounds[first] === bounds[first + 1]) first++;
  else rest.ranges[rest.bounds[first]] = Math.max(ranges[rest.bounds[first]], next);
  return { rows: rows.subarray(first), bounds: rest.bounds.subarray(first), ranges: rest.ranges };
}

/** A snapshot that has the index rebuilt when it meets damage, and goes on where it was. */
export class HealingSnapshot implements Snapshot {
  readonly rows: Rows;
  readonly listing: Listing;
  readonly #repair: Repair;
  readonly #onRelease: () => void;
  /** The last is the current one. Reads under way may still use the others. */
  readonly #held: SegmentSnapshot[];

  /** Takes over the hold on `snapshot`. */
  constructor(snapshot: SegmentSnapshot, repair: Repair, onRelease: () => void) {
    this.rows = snapshot.rows;
    this.listing = snapshot.table.listing;
    this.#held = [snapshot];
    this.#repair = repair;
    this.#onRelease = onRelease;
  }

  words(key: string, edits: number, scope: Scope): Promise<Word[]> {
    return this.healing((snapshot) => snapshot.words(key, edits, scope));
  }

  completions(key: string, edits: number, scope: Scope, count: number): Promise<Word[]> {
    return this.healing((snapshot) => snapshot.completions(key, edits, scope, count));
  }

  candidates(plan: Plan, scope: Scope, options?: CandidateOptions): Promise<Lines> {
    return this.healing((snapshot) => snapshot.candidates(plan, scope, options));
  }

  async *read(lines: Lines, options?: ReadOptions): AsyncGenerator<Passages> {
    for (let given: Passages | undefined; lines.rows.length > 0; ) {
      const snapshot = this.#held[this.#held.length - 1];
      try {
        for await (given of snapshot.read(given ? linesAfter(lines, given) : lines, options)) yield given;
        return;
      } catch (error) {
        await this.#heal(snapshot, error);
      }
    }
  }

  get isHeld(): boolean {
    return this.#held.length > 0;
  }

  release(): void {
    if (this.isHeld) this.#onRelease();
    for (const snapshot of this.#held.splice(0)) snapshot.release();
  }

  /** Asks the current snapshot, and its repaired successor if that meets damage. */
  async healing<T>(ask: (snapshot: SegmentSnapshot) => Promise<T>): Promise<T> {
    for (;;) {
      const snapshot = this.#held[this.#held.length - 1];
      try {
        return await ask(snapshot);
      } catch (error) {
        await this.#heal(snapshot, error);
      }
    }
  }

  async #heal(snapshot: SegmentSnapshot, error: unknown): Promise<void> {
    if (!isDamage(error) || !this.isHeld || this.#held.indexOf(snapshot) >= MAX_REPAIRS) throw error;
    if (snapshot !== this.#held[this.#held.length - 1]) return;
    const repaired = await this.#repair(snapshot, error);
    if (this.isHeld) return void this.#held.push(repaired);
    // The query has ended meanwhile, so nobody else would release it.
    repaired.release();
    throw error;
  }
}
