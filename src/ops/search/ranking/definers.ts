import { indexOfRow, LineCollector } from "../../../corpus/line-sets.ts";
import type { Definition } from "../../../model/definitions.ts";
import type { Plan } from "../../../model/plan.ts";
import type { Lines, Scope } from "../../../model/store.ts";
import { keyOf } from "../../../text/words.ts";
import { type Name, nameKeyOf, readingsOf } from "../../symbols/name.ts";
import type { Evaluation } from "../matching/evaluation.ts";
import { Level, levelOfEdits } from "../matching/level.ts";
import { SHORT_NAME_CHARS } from "../matching/needle.ts";
import { fragmentOf } from "../matching/parts.ts";
import { levelAsName } from "../matching/symbols.ts";
import type { TermMatches } from "../matching/term-matches.ts";
import { likenessOf } from "./likeness.ts";

/** A definition of the whole query. */
export interface Defined {
  readonly definition: Definition;
  readonly level: number;
  readonly likeness: number;
  readonly isInAssembly: boolean;
}

/** Lines of outlines that may define the whole query, at no better than a level, and how to tell how well one does. */
interface Lead {
  readonly lines: Lines;
  readonly most: number;
  judge(definition: Definition, row: number): number;
}

/** Which rows of a tier define the query, or some of its terms. Definitions are read only for rows that are asked for. */
export class Definers {
  /** Per row, the best level at which it may define the whole query. */
  readonly hopes: Uint8Array;
  /** Per term of several, 1 for each row that defines it. */
  readonly ofTerms = new Map<TermMatches, Uint8Array>();
  /** The corrections that are defined. */
  readonly words = new Set<string>();
  readonly #evaluation: Evaluation;
  readonly #scope: Scope;
  readonly #terms: readonly TermMatches[];
  readonly #text: string;
  readonly #leads: Lead[] = [];
  readonly #found = new Map<number, Defined[]>();

  constructor(evaluation: Evaluation, scope: Scope) {
    this.hopes = new Uint8Array(evaluation.paths.end);
    this.#evaluation = evaluation;
    this.#scope = scope;
    this.#terms = evaluation.terms.filter(({ term }) => term.form !== "regex");
    this.#text = this.#terms.map(({ term }) => term.text).join(" ");
  }

  /** For the direct matches. */
  async seekDirect(): Promise<void> {
    for (const name of readingsOf(this.#text)) await this.#seekWhole(name);
    if (this.#leads.length === 0) await this.#seekParts();
    await this.#seekTerms();
  }

  /** For the typo matches. */
  async seekTypos(): Promise<void> {
    const { respellings, outlines } = this.#evaluation.searcher;
    const seen = new Set<string>();
    for (const { terms, word, edits } of respellings.toSorted(
      (a, b) => a.edits - b.edits || (a.word < b.word ? -1 : 1),
    )) {
      const key = keyOf(word);
      if (edits === 0 || seen.size === seen.add(`${terms.length} ${key}`).size) continue;
      const most = levelOfEdits(edits);
      for (const { spelling, lines } of await outlines.named(key, 0, this.#scope)) {
        this.words.add(spelling);
        if (terms.length < this.#terms.length) for (const term of terms) this.#noteTerm(term, lines);
        else this.#follow({ lines, most, judge: ({ name }) => (nameKeyOf(name) === key ? most : Level.none) });
      }
    }
    await this.#seekTerms();
  }

  async read(rows: readonly number[]): Promise<void> {
    const hopeful = rows.filter((row) => this.hopes[row] !== Level.none).sort((a, b) => a - b);
    if (hopeful.length === 0) return;
    for (const { lines, judge } of this.#leads) {
      for (const { row, definition } of await this.#evaluation.searcher.outlines.at(linesIn(lines, hopeful))) {
        const level = judge(definition, row);
        if (level === Level.none) continue;
        const likeness = likenessOf(this.#text, definition.name, level);
        const found = this.#found.get(row) ?? [];
        const isInAssembly = this.#evaluation.paths.language.at(row)?.endsWith("Assembly") ?? false;
        found.push({ definition, level, likeness, isInAssembly });
        this.#found.set(row, found);
      }
    }
  }

  /** Of a row that `read` was given. */
  in(row: number): readonly Defined[] {
    return this.#found.get(row) ?? [];
  }

  async #seekWhole(name: Name): Promise<void> {
    const {
      searcher: { outlines },
      corpus,
    } = this.#evaluation;
    const key = nameKeyOf(name.text);
    if (key === "") return;
    const judge: Lead["judge"] = (definition, row) => levelAsName(name, definition, corpus.snapshot.rows.paths[row]);
    for (const { spelling, lines } of await outlines.named(key, 0, this.#scope)) {
      const most = this.#terms.length > 1 ? Level.style : name.text.includes(spelling) ? Level.word : Level.case;
      this.#follow({ lines, most, judge: (definition, row) => Math.min(most, judge(definition, row)) });
    }
  }

  /** The names that hold the terms, one right after the other. */
  async #seekParts(): Promise<void> {
    const terms = this.#terms;
    if (terms.every(({ term }) => term.key.length <= SHORT_NAME_CHARS) || terms.some(({ term }) => term.key === ""))
      return;
    const plan = planOfNeighbours(terms.map(({ term }) => term.text));
    const key = nameKeyOf(this.#text);
    this.#follow({
      lines: await this.#evaluation.searcher.outlines.mentioning(plan, this.#scope),
      most: Level.part,
      judge: ({ name }) => (nameKeyOf(name).includes(key) ? Level.part : Level.none),
    });
  }

  async #seekTerms(): Promise<void> {
    if (this.#terms.length < 2) return;
    for (const term of this.#terms) {
      const key = nameKeyOf(term.term.text);
      if (key.length <= SHORT_NAME_CHARS) continue;
      for (const { lines } of await this.#evaluation.searcher.outlines.named(key, 0, this.#scope))
        this.#noteTerm(term, lines);
    }
  }

  #noteTerm(term: TermMatches, { rows }: Lines): void {
    const defines = this.ofTerms.get(term) ?? new Uint8Array(this.hopes.length);
    for (const row of rows) defines[row] = 1;
    this.ofTerms.set(term, defines);
  }

  #follow(lead: Lead): void {
    this.#leads.push(lead);
    for (const row of lead.lines.rows) if (this.hopes[row] < lead.most) this.hopes[row] = lead.most;
  }
}

/** What a name holds if it has these texts in a row. Two of them together are far rarer than either. */
function planOfNeighbours(texts: readonly string[]): Plan {
  if (texts.length === 1) return fragmentOf(texts[0], false);
  const pairs = texts.slice(1).map((text, i) => [texts[i], text]);
  const longest = pairs.reduce((best, pair) => (pair.join("").length > best.join("").length ? pair : best));
  return { kind: "or", of: ["", "_", "-"].map((joiner) => fragmentOf(longest.join(joiner), false)) };
}

/** Those of some lines that are in these ascending rows. */
function linesIn({ rows, bounds, ranges }: Lines, wanted: readonly number[]): Lines {
  const kept = new LineCollector();
  for (const row of wanted) {
    const i = indexOfRow(rows, row);
    if (i >= 0) for (let at = bounds[i]; at < bounds[i + 1]; at += 2) kept.add(row, ranges[at], ranges[at + 1]);
  }
  return kept.finish();
}
