import { DowseError } from "../../../base/errors.ts";
import { LONG_WORD_BYTES, type Plan } from "../../../model/plan.ts";
import type {
  CandidateOptions,
  Lines,
  Passages,
  ReadOptions,
  Rows,
  Scope,
  Snapshot,
  Word,
} from "../../../model/store.ts";
import { EditDistance } from "../../../text/edit-distance.ts";
import { keyOf } from "../../../text/words.ts";
import { NumberList } from "../../segment/numbers.ts";
import { candidateFiles } from "../../snapshot/candidate-files.ts";
import type { Placement } from "../../snapshot/placement.ts";
import { linesOfRows, linesOfScope } from "../../snapshot/row-lines.ts";
import { allOf, type DslQuery } from "../connection/cluster.ts";
import type { Pack } from "../format/blobs.ts";
import { FEATURE } from "../format/word-blocks.ts";
import { GRACE_MS } from "../write/sweep.ts";
import { type BlobReader, readPassages } from "./blob-reader.ts";
import { candidateLines, Vocabulary } from "./vocabulary.ts";
import { queryOfWord } from "./word-queries.ts";

/** A word of the vocabulary, whose lines may all be out of scope. */
interface LazyWord extends Omit<Word, "lines"> {
  lines(): Lines;
}

/** Rows over the packs of a cluster, for one query. */
export class ClusterSnapshot implements Snapshot {
  readonly rows: Rows;
  readonly #reader: BlobReader;
  readonly #placement: Placement<Pack>;
  readonly #signal: AbortSignal | undefined;
  readonly #openedAt = Date.now();

  constructor(rows: Rows, placement: Placement<Pack>, reader: BlobReader, signal: AbortSignal | undefined) {
    this.rows = rows;
    this.#placement = placement;
    this.#reader = reader;
    this.#signal = signal;
  }

  async words(key: string, edits: number, scope: Scope): Promise<Word[]> {
    const distance = new EditDistance(key, edits);
    const found = await this.#find(queryOfWord({ key, edits }), scope, (spelling) => distance.to(keyOf(spelling)));
    return found
      .map((word) => ({ ...word, lines: word.lines() }))
      .filter(({ lines }) => lines.rows.length > 0)
      .sort((a, b) => a.edits - b.edits);
  }

  /** Looks among ever longer words, as a short prefix has far too many to fetch. */
  async completions(key: string, edits: number, scope: Scope, count: number): Promise<Word[]> {
    const [distance, starting] = [new EditDistance(key, edits), queryOfWord({ key, edits, isPrefix: true })];
    const words: Word[] = [];
    for (let least = 0, reach = key.length < 4 ? 2 : 32; least < LONG_WORD_BYTES && words.length < count; reach *= 8) {
      const most = Buffer.byteLength(key) + reach;
      const found = await this.#find(allOf([starting, { range: { shortest: { lte: most } } }]), scope, (spelling) => {
        const size = Buffer.byteLength(spelling);
        return size >= least && size <= most ? distance.toStartOf(keyOf(spelling)) : undefined;
      });
      for (const word of found.sort((a, b) => Buffer.byteLength(a.spelling) - Buffer.byteLength(b.spelling))) {
        const lines = word.lines();
        if (lines.rows.length > 0) words.push({ ...word, lines });
        if (words.length === count) break;
      }
      least = most + 1;
    }
    return words;
  }

  async candidates(plan: Plan, scope: Scope, { unit, exact = false }: CandidateOptions = {}): Promise<Lines> {
    if (unit === "file") return candidateFiles(this, plan, scope);
    return linesOfRows(this.#placement, await candidateLines(this.#vocabularyOf(scope), plan, exact), scope);
  }

  read(lines: Lines, options: ReadOptions = {}): AsyncIterable<Passages> {
    return readPassages(this.#reader, this.#placement, lines, { ...options, signal: options.signal ?? this.#signal });
  }

  #vocabularyOf(scope: Scope): Vocabulary {
    // Fetching text that has been swept fails, but a search for swept words would silently find nothing.
    if (Date.now() - this.#openedAt > GRACE_MS / 2)
      throw new DowseError(
        "too-large",
        `the query has run for over ${GRACE_MS / 120_000} minutes; narrow it with repo:`,
      );
    const placement = this.#placement;
    return new Vocabulary(this.#reader.cluster, placement.segments, linesOfScope(placement, scope), this.#signal);
  }

  /** The whole words for which `editsOf` gives a number, by spelling. */
  async #find(query: DslQuery, scope: Scope, editsOf: (spelling: string) => number | undefined): Promise<LazyWord[]> {
    const vocabulary = this.#vocabularyOf(scope);
    const found = new Map<string, Omit<Word, "lines"> & { readonly lists: NumberList[] }>();
    await (await vocabulary.find(query)).gather((spelling, pack) => {
      const edits = spelling.startsWith(FEATURE) ? undefined : editsOf(spelling);
      if (edits === undefined || Buffer.byteLength(spelling) >= LONG_WORD_BYTES) return undefined;
      const word = found.get(spelling) ?? { spelling, edits, lists: [] };
      found.set(spelling, word);
      word.lists[pack] ??= new NumberList();
      return word.lists[pack];
    });
    return [...found.values()]
      .sort((a, b) => (a.spelling < b.spelling ? -1 : 1))
      .map(({ lists, ...word }) => ({
        ...word,
        lines: () => linesOfRows(this.#placement, vocabulary.keep(lists), scope),
      }));
  }
}
