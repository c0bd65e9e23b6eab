import type { Plan } from "../model/plan.ts";
import type { CandidateOptions, Lines, Passages, ReadOptions, Rows, Scope, Snapshot, Word } from "../model/store.ts";

/** Where a part lies in the whole: its rows from `start` up to `end` are those of the whole less `shift`. */
export interface Span {
  readonly start: number;
  readonly end: number;
  readonly shift: number;
}

/** The lines of several parts, which come in order, with each part's rows moved by its shift. */
function joinLines(parts: readonly (readonly [lines: Lines, shift: number])[]): Lines {
  const rows = new Uint32Array(parts.reduce((sum, [lines]) => sum + lines.rows.length, 0));
  const ranges = new Uint32Array(parts.reduce((sum, [lines]) => sum + lines.ranges.length, 0));
  const bounds = new Uint32Array(rows.length + 1);
  let count = 0;
  for (const [lines, shift] of parts) {
    const [first, filled] = [lines.bounds[0], bounds[count]];
    ranges.set(lines.ranges.subarray(first, lines.bounds[lines.rows.length]), filled);
    for (let i = 0; i < lines.rows.length; i++) {
      rows[count] = lines.rows[i] + shift;
      bounds[++count] = filled + lines.bounds[i + 1] - first;
    }
  }
  return { rows, bounds, ranges: ranges.subarray(0, bounds[count]) };
}

/** Those of some ascending rows of the whole that lie in a span, as rows of its part, and where they start among them. */
export function rowsIn(rows: Uint32Array, { start, end, shift }: Span): { own: Uint32Array; first: number } {
  const first = rows.findLastIndex((row) => row < start + shift) + 1;
  const last = rows.findLastIndex((row) => row < end + shift) + 1;
  return { own: rows.subarray(first, last).map((row) => row - shift), first };
}

function scopeIn({ start, end, mask }: Scope, span: Span): Scope {
  const own = { start: Math.max(span.start, start - span.shift), end: Math.min(span.end, end - span.shift) };
  if (!mask || own.start >= own.end) return own;
  const ownMask = new Uint8Array(span.end);
  ownMask.set(mask.subarray(own.start + span.shift, own.end + span.shift), own.start);
  return { ...own, mask: ownMask };
}

const bySpelling = (a: Word, b: Word): number => (a.spelling < b.spelling ? -1 : 1);

/** Several snapshots as one, each with a span of the rows. */
export class UnitedSnapshot implements Snapshot {
  readonly rows: Rows;
  readonly #parts: readonly Snapshot[];
  readonly #spans: readonly Span[];

  constructor(rows: Rows, parts: readonly Snapshot[], spans: readonly Span[]) {
    this.rows = rows;
    this.#parts = parts;
    this.#spans = spans;
  }

  async words(key: string, edits: number, scope: Scope): Promise<Word[]> {
    const words = await this.#wordsOf(scope, (part, own) => part.words(key, edits, own));
    return words.sort((a, b) => a.edits - b.edits || bySpelling(a, b));
  }

  /** A word that is among the shortest of all is among the shortest of each part that has it. */
  async completions(key: string, edits: number, scope: Scope, count: number): Promise<Word[]> {
    const words = await this.#wordsOf(scope, (part, own) => part.completions(key, edits, own, count));
    const sizeOf = ({ spelling }: Word): number => Buffer.byteLength(spelling);
    return words.sort((a, b) => sizeOf(a) - sizeOf(b) || bySpelling(a, b)).slice(0, count);
  }

  async candidates(plan: Plan, scope: Scope, options?: CandidateOptions): Promise<Lines> {
    return joinLines(await this.#ofEach(scope, (part, own) => part.candidates(plan, own, options)));
  }

  async *read({ rows, bounds, ranges }: Lines, options?: ReadOptions): AsyncGenerator<Passages> {
    for (const [i, span] of this.#spans.entries()) {
      const { own, first } = rowsIn(rows, span);
      if (own.length === 0) continue;
      const lines = { rows: own, bounds: bounds.subarray(first, first + own.length + 1), ranges };
      for await (const passages of this.#parts[i].read(lines, options))
        yield { ...passages, rows: passages.rows.map((row) => row + span.shift) };
    }
  }

  async #ofEach<T>(scope: Scope, ask: (part: Snapshot, own: Scope) => Promise<T>): Promise<[T, shift: number][]> {
    const answers: [T, number][] = [];
    for (const [i, span] of this.#spans.entries()) {
      const own = scopeIn(scope, span);
      if (own.start < own.end) answers.push([await ask(this.#parts[i], own), span.shift]);
    }
    return answers;
  }

  async #wordsOf(scope: Scope, ask: (part: Snapshot, own: Scope) => Promise<Word[]>): Promise<Word[]> {
    const found = new Map<string, { edits: number; parts: [Lines, number][] }>();
    for (const [words, shift] of await this.#ofEach(scope, ask)) {
      for (const { spelling, edits, lines } of words)
        found.set(spelling, { edits, parts: [...(found.get(spelling)?.parts ?? []), [lines, shift]] });
    }
    return Array.from(found, ([spelling, { edits, parts }]) => ({ spelling, edits, lines: joinLines(parts) }));
  }
}
