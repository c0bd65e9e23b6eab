import type { Ranges } from "../postings/line-set.ts";
import { Postings } from "../postings/postings.ts";
import { numbersFrom } from "../segment/numbers.ts";
import type { Segment } from "../segment/segment.ts";
import { acceptedWords, blockCountOf, visitSpellings } from "../segment/vocabulary.ts";

const BLOCKS_AT_A_TIME = 256;

export interface StoredWord {
  /** A long word comes as its windows. */
  readonly spelling: string;
  readonly lines: Ranges;
}

/** The whole vocabulary of a segment, in the order of its keys, some thousands of words at a time. */
export function* everyWord(segment: Segment): Generator<StoredWord[]> {
  const [count, all] = [blockCountOf(segment), Uint32Array.of(0, segment.facts.lines)];
  for (let start = 0; start < count; start += BLOCKS_AT_A_TIME) {
    const found: [spelling: string, postings: Postings][] = [];
    const blocks = numbersFrom(start, Math.min(count, start + BLOCKS_AT_A_TIME));
    segment.vocabularyBlocks.visit(blocks, (block) =>
      visitSpellings(block, acceptedWords(block, { accepts: () => true }), (spelling, bit) => {
        const postings = new Postings(segment);
        postings.addWords(block, bit);
        found.push([spelling.toString(), postings]);
      }),
    );
    yield found.map(([spelling, postings]) => ({ spelling, lines: postings.within(all) }));
  }
}
