import { LineCollector } from "../../../corpus/line-sets.ts";
import type { LocatedDefinition, OutlineLookup } from "../../../corpus/outlines.ts";
import { shownReadings } from "../../../corpus/rows.ts";
import { includes, isEmpty } from "../../../corpus/scopes.ts";
import type { Definition } from "../../../model/definitions.ts";
import type { Scope } from "../../../model/store.ts";
import { EditDistance } from "../../../text/edit-distance.ts";
import { foldCase, keyOf } from "../../../text/words.ts";
import { levelAsName } from "../../symbols/name-lookup.ts";
import { type PathTable, pathTableOf } from "../paths/path-table.ts";
import type { Lookup, PathWordLookup, SymbolLookup, TermPlan, WholeWordLookup } from "../plan.ts";
import type { SearchContext } from "./context.ts";
import { findLines, findParts } from "./line-scanner.ts";
import { isWhole, Level, Literal, levelOfEdits, type Needle } from "./needle.ts";

import { TermMatches } from "./term-matches.ts";

/** A word that stood in for a term, or for neighbours together. It is listed once for content and once for paths. */
export interface Respelling {
  readonly terms: readonly TermMatches[];
  readonly word: string;
  readonly edits: number;
  readonly rows: Uint32Array;
}

/**
 * Whether a key can be cut into one piece per term, each within that term's own allowance.
 * `config id` is two edits from `config`, but that would drop a term, not correct it.
 */
function respectsEachTerm(key: string, [term, ...others]: readonly TermPlan[]): boolean {
  if (!term) return key === "";
  const distance = new EditDistance(term.key, term.allowedEdits);
  let [depth, length] = [0, 0];
  for (const char of key) {
    if (!distance.feed(depth++, char.codePointAt(0) as number)) return false;
    length += char.length;
    if (distance.editsAt(depth) !== undefined && respectsEachTerm(key.slice(length), others)) return true;
  }
  return false;
}

/** How well a word that a lookup found matches the terms that it stands for. */
function levelOfWord(spelling: string, edits: number, terms: readonly TermPlan[]): number {
  if (edits > 0)
    return terms.length === 1 || respectsEachTerm(keyOf(spelling), terms) ? levelOfEdits(edits) : Level.none;
  const [{ text, needle, allowsStyles }] = terms;
  if (spelling === text) return Level.word;
  if (needle instanceof Literal && !needle.isSensitive && foldCase(spelling) === needle.sought) return Level.case;
  return allowsStyles ? Level.style : Level.none;
}

/** The definitions that a lookup may mean, ascending by row and line. */
async function definitionsFor(lookup: SymbolLookup, outlines: OutlineLookup, scope: Scope, signal?: AbortSignal) {
  if (lookup.kind !== "symbol") {
    const found: LocatedDefinition[][] = [];
    for (const { lines } of await outlines.definedWords(lookup.key, 0, scope))
      found.push(await outlines.definitionsAt(lines));
    return found.flat().sort((a, b) => a.row - b.row || a.definition.line - b.definition.line);
  }
  const { linePlan, pattern: matching } = lookup.needle;
  const snapshot = await outlines.snapshotForPlan(linePlan, scope);
  const found = new LineCollector();
  for await (const { rows, lines } of snapshot.read(await snapshot.candidates(linePlan, scope), { matching, signal })) {
    for (let i = 0; i < rows.length; i++) found.add(rows[i], lines[i]);
  }
  return outlines.definitionsAt(found.finish());
}

function levelOfSymbol(lookup: SymbolLookup, { needle }: TermPlan, definition: Definition, path: string): number {
  const { name } = definition;
  if (lookup.kind === "symbol") return lookup.needle instanceof Literal ? lookup.needle.levelIn(name) : Level.word;
  if (lookup.kind === "symbolWord")
    return keyOf(name) === lookup.key || needle.spans(name).length === 0 ? Level.style : Level.none;
  const level = levelAsName(lookup.name, definition, path);
  return level < lookup.minLevel ? Level.none : Math.min(level, lookup.maxLevel);
}

/** Adds the lines of the definitions that a lookup finds to a term's matches. */
async function findSymbolLines(matches: TermMatches, lookup: SymbolLookup, scope: Scope): Promise<void> {
  const [{ corpus, signal, outlines, allOutlines }, { term }] = [matches.context, matches];
  const definitions = await definitionsFor(lookup, term.isSymbol ? allOutlines : outlines, scope, signal);
  const byLevel = Array.from({ length: Level.word + 1 }, () => ({ lines: new LineCollector(), row: -1, line: 0 }));
  for (const { row, definition } of definitions) {
    const level = levelOfSymbol(lookup, term, definition, corpus.snapshot.rows.paths[row]);
    if (level === Level.none) continue;
    matches.addDefinedName(row, definition.name);
    const last = byLevel[level];
    if (last.row !== row || last.line < definition.line) last.lines.add(row, definition.line);
    [last.row, last.line] = [row, definition.line];
  }
  for (const [level, { lines }] of byLevel.entries()) matches.addLines({ level, lines: lines.finish() });
}

/** Runs the lookups of one plan on one corpus, and collects what they find for each term. */
export class TermSearcher {
  /** In the order typed. */
  readonly matches: ReadonlyMap<TermPlan, TermMatches>;
  readonly respellings: Respelling[] = [];
  /** Per row, the most terms that one of its words stands for, if more than one. */
  readonly joined: Uint8Array;
  readonly #context: SearchContext;
  readonly #paths: PathTable;

  constructor(context: SearchContext, terms: readonly TermPlan[]) {
    this.#context = context;
    this.#paths = pathTableOf(context.corpus);
    this.matches = new Map(terms.map((term) => [term, new TermMatches(term, context, this.#paths.end)]));
    this.joined = new Uint8Array(this.#paths.end);
  }

  matchesOf(term: TermPlan): TermMatches {
    return this.matches.get(term) as TermMatches;
  }

  /** Runs one of a term's lookups: for direct matches, or else for typos alone. */
  async run(lookup: Lookup, matches: TermMatches, scope: Scope, forTypos: boolean): Promise<void> {
    switch (lookup.kind) {
      case "word":
        return this.words(lookup, scope, forTypos);
      case "part":
        return findParts(matches, lookup.needle, scope);
      case "lines":
        return findLines(matches, lookup.needle, scope);
      case "path":
        return this.#textInPaths(matches, lookup.needle, scope);
      case "pathWord":
        return this.#wordInPaths(matches, lookup, scope, forTypos);
      default:
        return findSymbolLines(matches, lookup, scope);
    }
  }

  /** For direct matches it skips the rows for which it has already run. */
  async words(lookup: WholeWordLookup, given: Scope, forTypos: boolean): Promise<void> {
    const { corpus, signal, regionFilter } = this.#context;
    signal?.throwIfAborted();
    const terms = lookup.terms.map((term) => this.matchesOf(term));
    const scope = forTypos ? given : terms[0].coverageOf(lookup).claim(given);
    if (isEmpty(scope)) return;
    const { key } = lookup;
    const maxEdits = forTypos ? lookup.edits : 0;
    const isJoined = terms.length > 1;
    const levelOf = (spelling: string, edits: number): number =>
      forTypos === edits > 0 ? levelOfWord(spelling, edits, lookup.terms) : Level.none;
    const record = (word: string, edits: number, level: number, rows: Uint32Array): void => {
      if (level <= Level.style) this.respellings.push({ terms, word, edits, rows });
      if (isJoined) for (const row of rows) this.joined[row] = Math.max(this.joined[row], terms.length);
    };
    const inContent = lookup.inContent ? await corpus.snapshot.words(key, maxEdits, scope) : [];
    for (const { spelling, edits, lines: inAnyRegion } of inContent) {
      const level = levelOf(spelling, edits);
      if (level === Level.none) continue;
      const lines = regionFilter
        ? (await regionFilter.linesByLevel(inAnyRegion, new Literal(spelling, true)))[Level.word]
        : inAnyRegion;
      for (const term of terms) term.addLines({ level, lines, spelling, isJoined });
      record(spelling, edits, level, lines.rows);
    }
    if (!lookup.inPaths) return;
    for (const { spelling, edits, files, directories } of this.#paths.words.near(key, maxEdits)) {
      const level = levelOf(spelling, edits);
      // Paths that contain the term's own text are found by that text.
      if (level === Level.none || level > Level.style) continue;
      const [named, nested] = [files, directories].map((rows) => rows.filter((row) => includes(scope, row)));
      const rows = new Uint32Array(named.concat(nested)).sort();
      for (const term of terms) {
        term.pathWords.push({ spelling, rows });
        for (const row of named) term.addPath(row, level, true);
        for (const row of nested) term.addPath(row, level, false);
      }
      record(spelling, edits, level, rows);
    }
  }

  /** The paths that contain a term with one of its words replaced: by a typo of it, or else by another style. */
  #wordInPaths(matches: TermMatches, lookup: PathWordLookup, scope: Scope, forTypos: boolean): void {
    const words = this.#paths.words.near(lookup.key, forTypos ? lookup.edits : 0);
    for (const { spelling, edits, files, directories } of words) {
      const literal = new Literal(lookup.before + spelling + lookup.after, false);
      if (forTypos !== edits > 0 || literal.sought === foldCase(matches.term.text)) continue;
      const level = forTypos ? levelOfEdits(edits) : Level.style;
      const found: number[] = [];
      for (const row of new Set(files.concat(directories))) {
        const path = this.#paths.pathOf(row);
        const span = includes(scope, row) && literal.spans(path).findLast((one) => isWhole(path, ...one));
        if (!span) continue;
        matches.addPath(row, level, !path.includes("/", span[1]));
        found.push(row);
      }
      if (found.length === 0) continue;
      const rows = Uint32Array.from(found).sort();
      matches.pathWords.push({ spelling: literal.text, rows });
      this.respellings.push({ terms: [matches], word: literal.text, edits, rows });
    }
  }

  #textInPaths(matches: TermMatches, needle: Needle, scope: Scope): void {
    const { paths } = this.#paths;
    if (needle instanceof Literal) {
      const { text } = paths;
      paths.eachOccurrence(needle, scope, (row, at, nameStart) => {
        matches.addPath(row, needle.levelAt(text, at), at + needle.text.length > nameStart);
      });
      for (const { rest, rows } of shownReadings({ ...this.#context.corpus, scope }, needle.text)) {
        for (let row = rows.start; row < rows.end; row++) {
          const path = this.#paths.pathOf(row);
          if (!includes(scope, row) || !path.startsWith(rest)) continue;
          const level = isWhole(path, 0, rest.length) ? Level.word : Level.part;
          matches.addPath(row, level, !path.includes("/", rest.length));
        }
      }
      return;
    }
    for (const row of paths.matching(needle.matcher)) {
      if (includes(scope, row)) matches.addPath(row, Level.word, true);
    }
  }
}
