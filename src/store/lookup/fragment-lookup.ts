import { type CharSet, EXACT_FRAGMENT_CHARS, type Fragment } from "../../model/plan.ts";
import { casesOf, inRanges, keyPiecesOf } from "../../text/words.ts";
import { Postings } from "../postings/postings.ts";
import { WINDOW_OVERLAP } from "../segment/format.ts";
import type { Segment } from "../segment/segment.ts";
import { lengthMask } from "../segment/vocabulary.ts";
import { constraintsOf, type KeyConstraints } from "./block-candidates.ts";
import { blockScanner, WORD_EDGE } from "./block-scanner.ts";

const MANY_BLOCKS = 256;

/** A bit for each of the 26 letters from `first` that some set holds alone. */
function lettersOf(chars: readonly CharSet[], first: number): number {
  let letters = 0;
  for (let i = 0; i < chars.length; i++) {
    const set = chars[i];
    if (set.length === 2 && set[0] === set[1] && set[0] >= first && set[0] < first + 26)
      letters |= 1 << (set[0] - first);
  }
  return letters;
}

/** Per ASCII character of a key, a bit for each of up to 32 sets that has it in any case. */
function masksOf(chars: readonly CharSet[]): Int32Array {
  return Int32Array.from({ length: 0x80 }, (_, char) => {
    const cases = casesOf(char);
    return chars.reduce((mask, set, i) => (cases.some((one) => inRanges(set, one)) ? mask | (1 << i) : mask), 0);
  });
}

/** As much of a fragment's start as surely lies within one window of a long word. */
function withinWindow(fragment: Fragment): Fragment {
  let bytes = 0;
  const fitting = fragment.chars.findIndex((set) => {
    bytes += set[set.length - 1] < 0x80 ? 1 : 4;
    return bytes > WINDOW_OVERLAP;
  });
  return fitting < 0 ? fragment : { ...fragment, chars: fragment.chars.slice(0, fitting), endsWord: false };
}

/** Finds the words that hold a fragment, in any segment. */
export class FragmentLookup {
  readonly constraints: KeyConstraints;
  readonly #fragment: Fragment;
  readonly #capitals: number;
  readonly #smallLetters: number;
  readonly #sets: readonly CharSet[];
  #masks: Int32Array | undefined;

  constructor(fragment: Fragment) {
    this.#fragment = withinWindow(fragment);
    const { chars, startsWord, endsWord } = this.#fragment;
    this.#capitals = lettersOf(chars, 0x41);
    this.#smallLetters = lettersOf(chars, 0x61);
    this.#sets = [...(startsWord ? [WORD_EDGE] : []), ...chars, ...(endsWord ? [WORD_EDGE] : [])];
    this.constraints = constraintsOf(keyPiecesOf(chars), startsWord, endsWord);
  }

  /** Drops the blocks that are ruled out without reading them. It overwrites the given ones. */
  prune(segment: Segment, blocks: Uint32Array): Uint32Array {
    const { letters } = segment.vocabulary;
    const capitals = this.#capitals;
    const small = this.#smallLetters;
    let count = 0;
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i];
      if (((capitals & ~letters[2 * block]) | (small & ~letters[2 * block + 1])) === 0) blocks[count++] = block;
    }
    const left = blocks.slice(0, count);
    return this.#fragment.startsWord && !this.constraints.isWhole && count > MANY_BLOCKS
      ? this.#pruneByFences(segment, left)
      : left;
  }

  /** Keeps the blocks that may have a word that starts with the fragment's classes, and is as long. */
  #pruneByFences(segment: Segment, blocks: Uint32Array): Uint32Array {
    const { chars, endsWord } = this.#fragment;
    const joiner = chars.findIndex((set) => inRanges(set, 0x5f) || inRanges(set, 0x2d));
    const known = Math.min(joiner < 0 ? chars.length : joiner, EXACT_FRAGMENT_CHARS);
    this.#masks ??= masksOf(chars.slice(0, known));
    const masks = this.#masks;
    const lengths = lengthMask(known, endsWord ? chars.length : Number.POSITIVE_INFINITY);
    const { fences, fenceBounds, fenceShared, keyLengths } = segment.vocabulary;
    return blocks.filter((block) => {
      if ((keyLengths[block] & lengths) === 0) return false;
      for (let i = 0, fence = fenceBounds[block]; i < known && i < fenceShared[block]; i++) {
        if (fences[fence + i] >= 0x80) break;
        if ((masks[fences[fence + i]] & (1 << i)) === 0) return false;
      }
      return true;
    });
  }

  postings(segment: Segment, blocks: Uint32Array): Postings {
    const postings = new Postings(segment);
    segment.vocabularyBlocks.visit(blocks, (block) => {
      const chosen = blockScanner().holding(block, this.#sets);
      if (chosen !== 0) postings.addWords(block, chosen);
    });
    return postings;
  }
}
