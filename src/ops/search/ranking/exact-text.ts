import { eachLine, linesFrom } from "../../../corpus/line-sets.ts";
import type { Evaluation } from "../matching/evaluation.ts";
import { Level, Literal, SHORT_NAME_CHARS, type Span } from "../matching/needle.ts";
import type { TermMatches } from "../matching/term-matches.ts";
import { linesWithAll } from "./marks.ts";

/** Finds the lines that hold a query of several terms just as it was typed, reading only lines that hold them all. */
export class ExactText {
  /** False when the query's text is one term, which every hit holds. */
  readonly isWanted: boolean;
  readonly #evaluation: Evaluation;
  readonly #literal: Literal;
  readonly #terms: readonly TermMatches[];
  readonly #found = new Map<number, Map<number, number>>();

  constructor(evaluation: Evaluation) {
    const { text, settings } = evaluation.plan;
    this.#evaluation = evaluation;
    this.#literal = new Literal(text, settings.case === "yes");
    this.#terms = evaluation.terms.filter(({ term }) => term.form !== "regex" && !term.isContentOnly);
    this.isWanted = this.#terms.some(({ term }) => term.form === "bare" && term.text !== text);
  }

  isPossibleIn(row: number): boolean {
    return this.isWanted && this.#terms.every(({ inContent }) => inContent[row] >= Level.part);
  }

  async find(rows: readonly number[]): Promise<void> {
    const terms = this.#leadingTerms();
    const possible = rows.filter((row) => this.isPossibleIn(row));
    const { snapshot } = this.#evaluation.corpus;
    const lines = linesFrom(new Map(possible.map((row) => [row, linesWithAll(terms, row)])));
    if (lines.rows.length === 0) return;
    const options = { matching: this.#literal.pattern, signal: this.#evaluation.context.signal };
    for await (const batch of snapshot.read(lines, options)) {
      eachLine(batch, (row, line, bytes) => {
        const levels = this.#found.get(row) ?? new Map<number, number>();
        this.#found.set(row, levels.set(line, this.#literal.levelIn(bytes.toString())));
      });
    }
  }

  /** The terms whose lines are read to find the text. A sampled term lacks lines on which it is only part of a word, so others are preferred. */
  #leadingTerms(): TermMatches[] {
    const major = this.#terms.filter(({ term }) => !term.isMinor);
    const complete = major.filter(({ sampledFor }) => !sampledFor);
    return complete.some(({ term }) => term.text.length > SHORT_NAME_CHARS) ? complete : major;
  }

  /** Of a row that `find` was given: the lines that hold the text, each with its level. */
  linesIn(row: number): ReadonlyMap<number, number> | undefined {
    return this.#found.get(row);
  }

  /** Of the spans in one of a row's lines, those inside the text if the line holds it: not the `or` of `error` beside it. */
  narrow(spans: Span[], row: number, line: number, text: string): Span[] {
    if (!this.#found.get(row)?.has(line)) return spans;
    const isInside = new Uint8Array(text.length);
    for (const [start, end] of this.#literal.spans(text)) isInside.fill(1, start, end);
    return spans.filter(([start]) => isInside[start]);
  }

  levelIn(row: number): number {
    let best: number = Level.none;
    for (const level of this.#found.get(row)?.values() ?? []) best = Math.max(best, level);
    return best;
  }
}
