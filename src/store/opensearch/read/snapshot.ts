import { DowseError } from "../../../base/errors.ts";
import { LONG_WORD_BYTES, type Plan } from "../../../model/plan.ts";
import type { Lines, Passages, ReadOptions, Rows, Scope } from "../../../model/store.ts";
import { EditDistance } from "../../../text/edit-distance.ts";
import { keyOf } from "../../../text/words.ts";
import type { SizeRange } from "../../lookup/word-lookup.ts";
import type { Ranges } from "../../postings/line-set.ts";
import { NumberList } from "../../segment/numbers.ts";
import type { FoundWord } from "../../snapshot/placed-snapshot.ts";
import { PlacedSnapshot } from "../../snapshot/placed-snapshot.ts";
import type { Placement } from "../../snapshot/placement.ts";
import { linesOfRows, linesOfScope } from "../../snapshot/row-lines.ts";
import { allOf } from "../connection/cluster.ts";
import type { Pack } from "../format/blobs.ts";
import { FEATURE } from "../format/word-blocks.ts";
import { GRACE_MS } from "../write/sweep.ts";
import { type BlobReader, readPassages } from "./blob-reader.ts";
import { candidateLines, Vocabulary } from "./vocabulary.ts";
import { queryOfWord } from "./word-queries.ts";

/** Rows over the packs of a cluster, for one query. */
export class ClusterSnapshot extends PlacedSnapshot<Pack> {
  readonly #reader: BlobReader;

  readonly #signal: AbortSignal | undefined;
  readonly #openedAt = Date.now();

  constructor(rows: Rows, placement: Placement<Pack>, reader: BlobReader, signal: AbortSignal | undefined) {
    super(placement, rows);
    this.#reader = reader;
    this.#signal = signal;
  }

  read(lines: Lines, options: ReadOptions = {}): AsyncIterable<Passages> {
    return readPassages(this.#reader, this.placement, lines, { ...options, signal: options.signal ?? this.#signal });
  }

  protected async findWords(key: string, edits: number, scope: Scope, sizes?: SizeRange): Promise<FoundWord[]> {
    const [vocabulary, distance] = [this.#vocabularyOf(scope), new EditDistance(key, edits)];
    const { least, most } = sizes ?? { least: 0, most: LONG_WORD_BYTES - 1 };
    const near = queryOfWord({ key, edits, isPrefix: !!sizes });
    const blocks = await vocabulary.find(sizes ? allOf([near, { range: { shortest: { lte: most } } }]) : near);
    const found = new Map<string, NumberList[]>();
    await blocks.gather((spelling, pack) => {
      const size = Buffer.byteLength(spelling);
      if (spelling.startsWith(FEATURE) || size < least || size > most) return undefined;
      if ((sizes ? distance.toStartOf(keyOf(spelling)) : distance.to(keyOf(spelling))) === undefined) return undefined;
      const byPack = found.get(spelling) ?? [];
      found.set(spelling, byPack);
      byPack[pack] ??= new NumberList();
      return byPack[pack];
    });
    const linesOf = (byPack: NumberList[]): Lines => linesOfRows(this.placement, vocabulary.keep(byPack), scope);
    return Array.from(found, ([spelling, byPack]) => [spelling, () => linesOf(byPack)]);
  }

  protected completionBytes(key: string, round: number): number {
    return (key.length < 4 ? 2 : 32) * 8 ** round;
  }

  protected narrow(plan: Plan, scope: Scope, isExact: boolean): Promise<readonly Ranges[]> {
    return candidateLines(this.#vocabularyOf(scope), plan, isExact);
  }

  #vocabularyOf(scope: Scope): Vocabulary {
    // Fetching text that has been swept fails, but a search for swept words would silently find nothing.
    if (Date.now() - this.#openedAt > GRACE_MS / 2)
      throw new DowseError(
        "too-large",
        `the query has run for over ${GRACE_MS / 120_000} minutes; narrow it with repo:`,
      );
    const { placement } = this;
    return new Vocabulary(this.#reader.cluster, placement.segments, linesOfScope(placement, scope), this.#signal);
  }
}
