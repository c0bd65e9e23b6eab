import { indexOfRow, LineCollector } from "../../../corpus/line-sets.ts";
import type { OutlineLookup } from "../../../corpus/outlines.ts";
import type { Definition } from "../../../model/definitions.ts";
import type { Plan } from "../../../model/plan.ts";
import type { Lines, Scope } from "../../../model/store.ts";
import { EditDistance } from "../../../text/edit-distance.ts";
import { keyOf } from "../../../text/words.ts";
import { levelAsName, type Name, nameKeyOf, readingsOf } from "../../symbols/name-lookup.ts";
import type { Evaluation } from "../matching/evaluation.ts";
import { fragmentOf } from "../matching/line-scanner.ts";
import { editsOf, Level, levelOfEdits, SHORT_NAME_CHARS } from "../matching/needle.ts";
import type { TermMatches } from "../matching/term-matches.ts";

const PART_BREAK = /[\s_-]+|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u;
/** What a name loses for another number of parts or a leading `_`, and for each change of case or joiner beside a typo. */
const PER_CUT = 0.05;
const PER_RESPELLING = 0.15;
const MOST_RESPELLINGS = 2;

const partsOf = (name: string): string[] => name.split(PART_BREAK).filter(Boolean);
const isPrivate = (name: string): boolean => name.startsWith("_");

/**
 * From 0 to 1, how like what was typed a name is, among names that match it in the same way. For `get field`: `get_field`
 * before `_get_field` and `getfield`. For `parveArgs`: `parseArgs` before `parse_args`. For a part: the shorter name.
 */
function likenessOf(typed: string, name: string, level: number): number {
  if (level > Level.style) return 1;
  if (level === Level.part) return Math.min(1, nameKeyOf(typed).length / nameKeyOf(name).length);
  if (level === Level.style || typed.includes(" ")) {
    const differences =
      Number(isPrivate(typed) !== isPrivate(name)) + Number(partsOf(typed).length !== partsOf(name).length);
    return 1 - PER_CUT * differences;
  }
  const most = editsOf(level) + MOST_RESPELLINGS;
  return 1 - PER_RESPELLING * Math.max(0, (new EditDistance(typed, most).to(name) ?? most) - editsOf(level));
}

/** A definition of the whole query. */
export interface QueryDefinition {
  readonly definition: Definition;
  readonly level: number;
  readonly likeness: number;
  readonly isInAssembly: boolean;
}

/** Lines of outlines that may define the whole query. `levelOf` tells how well one does, and counts up to `maxLevel`. */
interface CandidateLines {
  readonly lines: Lines;
  readonly maxLevel: number;
  levelOf(definition: Definition, row: number): number;
}

/** Which rows of a tier define the query, or some of its terms. Definitions are read only for rows that are asked for. */
export class Definers {
  /** Per row, the best level at which it may define the whole query. */
  readonly maxLevels: Uint8Array;
  /** Per term of several, 1 for each row that defines it. */
  readonly ofTerms = new Map<TermMatches, Uint8Array>();
  /** The corrections that are defined. */
  readonly words = new Set<string>();
  readonly #evaluation: Evaluation;
  readonly #outlines: OutlineLookup;
  readonly #scope: Scope;
  readonly #terms: readonly TermMatches[];
  readonly #text: string;
  readonly #candidates: CandidateLines[] = [];
  readonly #found = new Map<number, QueryDefinition[]>();

  constructor(evaluation: Evaluation, scope: Scope) {
    this.maxLevels = new Uint8Array(evaluation.paths.end);
    this.#evaluation = evaluation;
    this.#outlines = evaluation.context.outlines;
    this.#scope = scope;
    this.#terms = evaluation.terms.filter(({ term }) => term.form !== "regex");
    this.#text = this.#terms.map(({ term }) => term.text).join(" ");
  }

  /** For the direct matches. */
  async seekDirect(): Promise<void> {
    for (const name of readingsOf(this.#text)) await this.#findWholeName(name);
    if (this.#candidates.length === 0) await this.#findLongerNames();
    await this.#findSingleTerms();
  }

  /** For the typo matches. */
  async seekTypos(): Promise<void> {
    const { respellings } = this.#evaluation.searcher;
    const sorted = respellings.toSorted((a, b) => a.edits - b.edits || (a.word < b.word ? -1 : 1));
    const seen = new Set<string>();
    for (const { terms, word, edits } of sorted) {
      const key = keyOf(word);
      if (edits === 0 || seen.size === seen.add(`${terms.length} ${key}`).size) continue;
      const maxLevel = levelOfEdits(edits);
      for (const { spelling, lines } of await this.#outlines.definedWords(key, 0, this.#scope)) {
        this.words.add(spelling);
        if (terms.length < this.#terms.length) for (const term of terms) this.#markDefining(term, lines);
        else this.#addCandidates(lines, maxLevel, ({ name }) => (nameKeyOf(name) === key ? maxLevel : Level.none));
      }
    }
    await this.#findSingleTerms();
  }

  async read(rows: readonly number[]): Promise<void> {
    const possible = rows.filter((row) => this.maxLevels[row] !== Level.none).sort((a, b) => a - b);
    if (possible.length === 0) return;
    for (const { lines, maxLevel, levelOf } of this.#candidates) {
      for (const { row, definition } of await this.#outlines.definitionsAt(linesIn(lines, possible))) {
        const level = Math.min(maxLevel, levelOf(definition, row));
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
  in(row: number): readonly QueryDefinition[] {
    return this.#found.get(row) ?? [];
  }

  async #findWholeName(name: Name): Promise<void> {
    const { paths } = this.#evaluation.corpus.snapshot.rows;
    const key = nameKeyOf(name.text);
    if (key === "") return;
    for (const { spelling, lines } of await this.#outlines.definedWords(key, 0, this.#scope)) {
      const maxLevel = this.#terms.length > 1 ? Level.style : name.text.includes(spelling) ? Level.word : Level.case;
      this.#addCandidates(lines, maxLevel, (definition, row) => levelAsName(name, definition, paths[row]));
    }
  }

  /** The names that contain the terms, one right after the other. */
  async #findLongerNames(): Promise<void> {
    const terms = this.#terms;
    if (terms.every(({ term }) => term.key.length <= SHORT_NAME_CHARS) || terms.some(({ term }) => term.key === ""))
      return;
    const plan = planOfNeighbours(terms.map(({ term }) => term.text));
    const key = nameKeyOf(this.#text);
    const lines = await this.#outlines.candidateLines(plan, this.#scope);
    this.#addCandidates(lines, Level.part, ({ name }) => (nameKeyOf(name).includes(key) ? Level.part : Level.none));
  }

  async #findSingleTerms(): Promise<void> {
    if (this.#terms.length < 2) return;
    for (const term of this.#terms) {
      const key = nameKeyOf(term.term.text);
      if (key.length <= SHORT_NAME_CHARS) continue;
      for (const { lines } of await this.#outlines.definedWords(key, 0, this.#scope)) this.#markDefining(term, lines);
    }
  }

  #markDefining(term: TermMatches, { rows }: Lines): void {
    const defines = this.ofTerms.get(term) ?? new Uint8Array(this.maxLevels.length);
    for (const row of rows) defines[row] = 1;
    this.ofTerms.set(term, defines);
  }

  #addCandidates(lines: Lines, maxLevel: number, levelOf: CandidateLines["levelOf"]): void {
    this.#candidates.push({ lines, maxLevel, levelOf });
    for (const row of lines.rows) if (this.maxLevels[row] < maxLevel) this.maxLevels[row] = maxLevel;
  }
}

/** A plan for the names that have these texts in a row. It asks for the longest pair, which is far rarer than either text. */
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
