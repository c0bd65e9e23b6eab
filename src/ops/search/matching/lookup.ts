import { rowCountOf } from "../../../corpus/rows.ts";
import { includes, isEmpty } from "../../../corpus/scopes.ts";
import { shownReadings } from "../../../corpus/shown-paths.ts";
import type { Corpus } from "../../../model/corpus.ts";
import type { Scope, Snapshot } from "../../../model/store.ts";
import { foldCase, keyOf } from "../../../text/words.ts";
import type { PathTable } from "../paths/path-table.ts";
import { type Join, respectsEachTerm } from "./joins.ts";
import { Level, levelOfEdits } from "./level.ts";
import { isWhole, Literal } from "./needle.ts";
import { Parts } from "./parts.ts";
import { Reader } from "./reader.ts";
import type { RegionFilter } from "./region-filter.ts";
import type { TermMatches } from "./term-matches.ts";

/** A word that stood in for a term, or for neighbours together. It is listed once for content and once for paths. */
export interface Respelling {
  readonly terms: readonly TermMatches[];
  readonly word: string;
  readonly edits: number;
  readonly rows: Uint32Array;
}

/** The level that a word of the vocabulary earns, or 0. */
type Judge = (spelling: string, edits: number) => number;

/** Finds where terms match, in content and in paths, and adds that to their evidence. */
export class Lookup {
  readonly respellings: Respelling[] = [];
  /** Per row, the most terms that one of its words stands for, if more than one. */
  readonly joined: Uint8Array;
  readonly reader: Reader;
  readonly #corpus: Corpus;
  readonly #snapshot: Snapshot;
  readonly #parts: Parts;
  readonly #paths: PathTable;
  readonly #confinement: RegionFilter | undefined;
  readonly #signal: AbortSignal | undefined;

  constructor(
    corpus: Corpus,
    paths: PathTable,
    confinement: RegionFilter | undefined,
    signal: AbortSignal | undefined,
  ) {
    const { snapshot } = corpus;
    this.joined = new Uint8Array(paths.end);
    this.#corpus = corpus;
    this.#snapshot = snapshot;
    this.reader = new Reader(snapshot, confinement, signal);
    this.#parts = new Parts(snapshot, rowCountOf(corpus), this.reader);
    this.#paths = paths;
    this.#confinement = confinement;
    this.#signal = signal;
  }

  async direct(evidence: TermMatches, scope: Scope): Promise<void> {
    const { needle, key } = evidence;
    if (evidence.searchesPaths) this.#textInPaths(evidence, scope);
    this.#respeltInPaths(evidence, scope, false);
    await this.wholeWords(evidence, scope);
    if (!evidence.searchesContent) return;
    const isName = key !== "" && needle instanceof Literal && !this.#confinement;
    await (isName ? this.#parts.find(evidence, needle, scope) : this.reader.scan(evidence, scope));
  }

  /** The first and cheap step of `direct`, which also tells how common a name is. */
  async wholeWords(evidence: TermMatches, given: Scope): Promise<void> {
    const { needle, key, allowsStyles, isExcluded } = evidence;
    if (key === "" || isExcluded || !(needle instanceof Literal)) return;
    const scope = evidence.wordCoverage.claim(given);
    await this.#words([evidence], key, 0, scope, (spelling) => {
      if (spelling === needle.text) return Level.word;
      if (!needle.isSensitive && foldCase(spelling) === needle.sought) return Level.case;
      return allowsStyles ? Level.style : Level.none;
    });
  }

  async typos(evidence: TermMatches, scope: Scope): Promise<void> {
    const { key, allowedEdits } = evidence;
    if (key === "") return this.#respeltInPaths(evidence, scope, true);
    return this.#words([evidence], key, allowedEdits, scope, (_, edits) => (edits ? levelOfEdits(edits) : Level.none));
  }

  join({ terms, key }: Join, scope: Scope): Promise<void> {
    return this.#words(terms, key, 0, scope, () => Level.style);
  }

  joinTypos({ terms, key, allowedEdits }: Join, scope: Scope): Promise<void> {
    return this.#words(terms, key, allowedEdits, scope, (spelling, edits) =>
      edits > 0 && respectsEachTerm(keyOf(spelling), terms) ? levelOfEdits(edits) : Level.none,
    );
  }

  async #words(terms: readonly TermMatches[], key: string, limit: number, scope: Scope, judge: Judge): Promise<void> {
    this.#signal?.throwIfAborted();
    if (isEmpty(scope)) return;
    const isJoined = terms.length > 1;
    const note = (word: string, edits: number, level: number, rows: Uint32Array): void => {
      if (level <= Level.style) this.respellings.push({ terms, word, edits, rows });
      if (isJoined) for (const row of rows) this.joined[row] = Math.max(this.joined[row], terms.length);
    };
    const inContent = terms[0].searchesContent ? await this.#snapshot.words(key, limit, scope) : [];
    for (const { spelling, edits, lines: everywhere } of inContent) {
      const level = judge(spelling, edits);
      if (level === Level.none) continue;
      const lines = this.#confinement
        ? (await this.#confinement.linesByLevel(everywhere, new Literal(spelling, true)))[Level.word]
        : everywhere;
      for (const term of terms) term.addLines({ level, lines, spelling, isJoined });
      note(spelling, edits, level, lines.rows);
    }
    if (!terms[0].searchesPaths) return;
    for (const { spelling, edits, files, directories } of this.#paths.words.near(key, limit)) {
      const level = judge(spelling, edits);
      // Paths that hold the term's own text were found by it.
      if (level === Level.none || level > Level.style) continue;
      const [named, nested] = [files, directories].map((rows) => rows.filter((row) => includes(scope, row)));
      const rows = new Uint32Array(named.concat(nested)).sort();
      for (const term of terms) {
        term.pathWords.push({ spelling, rows });
        for (const row of named) term.addPath(row, level, true);
        for (const row of nested) term.addPath(row, level, false);
      }
      note(spelling, edits, level, rows);
    }
  }

  /** The paths that hold a term with one of its words replaced: by a typo of it, or else by another style. */
  #respeltInPaths(evidence: TermMatches, scope: Scope, withTypos: boolean): void {
    for (const { key, allowedEdits, before, after } of evidence.wordsInPaths) {
      for (const { spelling, edits, files, directories } of this.#paths.words.near(key, withTypos ? allowedEdits : 0)) {
        const literal = new Literal(before + spelling + after, false);
        if (withTypos !== edits > 0 || literal.sought === foldCase(evidence.term.text)) continue;
        const level = withTypos ? levelOfEdits(edits) : Level.style;
        const found: number[] = [];
        for (const row of new Set(files.concat(directories))) {
          const path = this.#paths.pathOf(row);
          const span = includes(scope, row) && literal.spans(path).findLast((one) => isWhole(path, ...one));
          if (!span) continue;
          evidence.addPath(row, level, !path.includes("/", span[1]));
          found.push(row);
        }
        if (found.length === 0) continue;
        const rows = Uint32Array.from(found).sort();
        evidence.pathWords.push({ spelling: literal.text, rows });
        this.respellings.push({ terms: [evidence], word: literal.text, edits, rows });
      }
    }
  }

  #textInPaths(evidence: TermMatches, scope: Scope): void {
    const { needle } = evidence;
    const { paths } = this.#paths;
    if (needle instanceof Literal) {
      const { text } = paths;
      paths.eachOccurrence(needle, scope, (row, at, nameStart) => {
        evidence.addPath(row, needle.levelAt(text, at), at + needle.text.length > nameStart);
      });
      for (const { rest, rows } of shownReadings({ ...this.#corpus, scope }, needle.text)) {
        for (let row = rows.start; row < rows.end; row++) {
          const path = this.#paths.pathOf(row);
          if (!includes(scope, row) || !path.startsWith(rest)) continue;
          const level = isWhole(path, 0, rest.length) ? Level.word : Level.part;
          evidence.addPath(row, level, !path.includes("/", rest.length));
        }
      }
      return;
    }
    for (const row of paths.matching(needle.matcher)) {
      if (includes(scope, row)) evidence.addPath(row, Level.word, true);
    }
  }
}
