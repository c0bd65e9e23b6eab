import { keepWithin, NO_LINES, type Ranges } from "../../postings/line-set.ts";
import type { NumberList } from "../../segment/numbers.ts";
import type { Cluster } from "../connection/cluster.ts";
import { allOf, among, type DslQuery, search, searchAll } from "../connection/searching.ts";
import type { Pack } from "../format/blobs.ts";
import { readBlock } from "../format/word-blocks.ts";

/** Most lookups find fewer blocks, and so take one request. */
const FIRST_BLOCKS = 200;

interface Hit {
  readonly sort: readonly [pack: string, block: number];
  readonly fields: { readonly data: readonly [string] };
}

/** Gives the list that is to take the lines of a word in a pack, if the word is wanted. */
export type Gatherer = (spelling: string, pack: number) => NumberList | undefined;

/** The blocks that a query finds, of which the first have come. */
export interface FoundBlocks {
  /** How many are still to be fetched. */
  readonly remaining: number;
  gather(gatherer: Gatherer): Promise<void>;
}

/** The words of some packs, in those that have any lines of a scope. */
export class Vocabulary {
  readonly packs: readonly Pack[];
  /** Per pack. */
  readonly scope: readonly Ranges[];
  readonly #cluster: Cluster;
  readonly #signal: AbortSignal | undefined;
  readonly #positions = new Map<string, number>();

  constructor(cluster: Cluster, packs: readonly Pack[], scope: readonly Ranges[], signal: AbortSignal | undefined) {
    this.#cluster = cluster;
    this.packs = packs;
    this.scope = scope;
    this.#signal = signal;
    for (const [i, { name }] of packs.entries()) if (scope[i].length > 0) this.#positions.set(name, i);
  }

  async find(words: DslQuery): Promise<FoundBlocks> {
    if (this.#positions.size === 0) return { remaining: 0, async gather() {} };
    const [cluster, options] = [this.#cluster, { signal: this.#signal }];
    const body = {
      query: allOf([words, among("pack", [...this.#positions.keys()])]),
      sort: ["pack", "block"],
      stored_fields: "_none_",
      docvalue_fields: ["data"],
    };
    const { hits } = await search<Hit>(
      cluster,
      "words",
      { ...body, size: FIRST_BLOCKS, track_total_hits: true },
      options,
    );
    const remaining = (hits.total?.value ?? 0) - hits.hits.length;
    return {
      remaining,
      gather: async (gatherer) => {
        this.#read(hits.hits, gatherer);
        if (remaining === 0) return;
        for await (const more of searchAll<Hit>(cluster, "words", body, options, hits.hits.at(-1)))
          this.#read(more, gatherer);
      },
    };
  }

  /** Per pack, those of the lines `within` that are in its list. */
  keep(lists: readonly (NumberList | undefined)[], within = this.scope): Ranges[] {
    return this.packs.map(({ facts }, i) => {
      const list = lists[i];
      return list && within[i].length > 0 ? keepWithin(facts.lines, within[i], [list.view()]) : NO_LINES;
    });
  }

  #read(hits: readonly Hit[], gatherer: Gatherer): void {
    for (const { sort, fields } of hits) {
      const pack = this.#positions.get(sort[0]) as number;
      readBlock(fields.data[0], (spelling) => gatherer(spelling, pack));
    }
  }
}
