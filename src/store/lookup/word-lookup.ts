import { type CharSet, LONG_WORD_BYTES } from "../../model/plan.ts";
import { EditDistance } from "../../text/edit-distance.ts";
import { casesOf, codePoints, foldChar, isJoiner } from "../../text/words.ts";
import { Postings } from "../postings/postings.ts";
import { WINDOW_BYTES } from "../segment/format.ts";
import { NumberList, numbersFrom, sortedSet } from "../segment/numbers.ts";
import type { Segment } from "../segment/segment.ts";
import {
  acceptedWords,
  blockCountOf,
  charAt,
  lengthMask,
  visitSpellings,
  type WordFilter,
  widthOf,
} from "../segment/vocabulary.ts";
import { BlockCandidates, constraintsOf, type KeyConstraints } from "./block-candidates.ts";
import { blockScanner } from "./block-scanner.ts";

const UNSETTLED = WINDOW_BYTES + 1;
/** Three pieces of a key up to this length would be too short to rule much out. */
const MAX_HALVED_CHARS = 9;

/**
 * Constraints of which every key within `edits` meets at least one. The key is cut into one piece more than that, with a character
 * between pieces so that a swap spoils only one. Undefined if the pieces would be too short to tell anything.
 */
function splitConstraints(chars: readonly string[], edits: number, isWhole: boolean): KeyConstraints[] | undefined {
  if (edits === 0) return [constraintsOf([chars.join("")], true, isWhole)];
  // The first piece and the last are anchored, which is worth a character.
  const spare = chars.length - edits - (3 * (edits + 1) - 2);
  if (spare < -1) return undefined;
  const constraints: KeyConstraints[] = [];
  for (let piece = 0, start = 0; piece <= edits; piece++) {
    const length = (piece === 0 || piece === edits ? 2 : 3) + Math.floor((spare + piece) / (edits + 1));
    constraints.push(
      constraintsOf([chars.slice(start, start + length).join("")], piece === 0, piece === edits && isWhole),
    );
    start += length + 1;
  }
  return constraints;
}

/** A run of spellings by their size in bytes, both ends included. */
export interface SizeRange {
  readonly least: number;
  readonly most: number;
}

const WHOLE_WORDS: SizeRange = { least: 0, most: LONG_WORD_BYTES - 1 };

/** Finds, in any segment, the words whose key is within some edits of a given one, or with `completing` starts so. */
export class WordLookup implements WordFilter {
  readonly #distance: EditDistance;
  readonly #constraints: KeyConstraints[] | undefined;
  /** With one edit less, for the start of the key. It finds the blocks of the words that `constraints` miss. */
  readonly #head: WordLookup | undefined;
  readonly #keyLength: number;
  readonly #edits: number;
  /** Set where whole words are sought, and so many that the kernel is worth asking. */
  readonly #alphabet: readonly [CharSet] | undefined;
  readonly #lengths: number;
  /** How many characters of its key the last word has at each of its bytes. */
  readonly #depths = new Uint8Array(WINDOW_BYTES + 1);
  readonly #sizes: SizeRange;
  readonly #isWhole: boolean;
  /** Every word that shares this many bytes with the last is accepted or refused as that was. */
  #settledAt = UNSETTLED;
  #isAccepted = false;

  constructor(key: string, edits: number, completing?: SizeRange) {
    const chars = [...key];
    this.#distance = new EditDistance(key, edits);
    if (!completing && edits === 2 && chars.length >= 6 && chars.length <= MAX_HALVED_CHARS) {
      // Either the end has no edit, or the start has at most one. The character between lets a swap spoil only one.
      const cut = chars.length - (chars.length < 8 ? 2 : 3);
      this.#constraints = [constraintsOf([chars.slice(cut).join("")], false, true)];
      this.#head = new WordLookup(chars.slice(0, cut - 1).join(""), 1, WHOLE_WORDS);
    } else {
      this.#constraints = splitConstraints(chars, edits, !completing);
    }
    this.#keyLength = chars.length;
    this.#edits = edits;
    if (!completing && edits > 0)
      this.#alphabet = [
        codePoints(`${key}_-`)
          .flatMap(casesOf)
          .flatMap((char) => [char, char]),
      ];
    this.#sizes = completing ?? WHOLE_WORDS;
    this.#isWhole = !completing;
    this.#lengths = lengthMask(chars.length - edits, completing?.most ?? chars.length + edits);
  }

  find(segment: Segment): { spelling: string; postings: Postings }[] {
    const words: { spelling: string; postings: Postings }[] = [];
    segment.vocabularyBlocks.visit(this.#prune(segment, this.#blocks(segment)), (block) => {
      const chosen = this.#alphabet ? this.#chooseAmongLikely(block, this.#alphabet) : acceptedWords(block, this);
      if (chosen === 0) return;
      visitSpellings(block, chosen, (spelling, bit) => {
        if (spelling.length < this.#sizes.least || spelling.length > this.#sizes.most) return;
        const postings = new Postings(segment);
        postings.addWords(block, bit);
        words.push({ spelling: spelling.toString(), postings });
      });
    });
    return words;
  }

  accepts(shared: number, bytes: Uint8Array, start: number, end: number): boolean {
    if (shared >= this.#settledAt) return this.#isAccepted;
    const depths = this.#depths;
    let depth = depths[shared];
    for (let at = start; at < end; ) {
      let char = bytes[at++];
      if (char >= 0x80) {
        char = charAt(bytes, at - 1);
        at += widthOf(bytes[at - 1]) - 1;
      }
      const isDead = !isJoiner(char) && !this.#distance.feed(depth++, foldChar(char));
      if (isDead || (!this.#isWhole && this.#distance.editsAt(depth) !== undefined)) {
        this.#settledAt = shared + at - start;
        this.#isAccepted = !isDead;
        return this.#isAccepted;
      }
      depths[shared + at - start] = depth;
    }
    this.#settledAt = UNSETTLED;
    return this.#distance.editsAt(depth) !== undefined;
  }

  /** Measuring a word takes ten times as long as the kernel's check of its length and letters. */
  #chooseAmongLikely(block: Uint8Array, alphabet: readonly [CharSet]): number {
    const words = blockScanner();
    let chosen = words.near(block, alphabet, this.#keyLength, this.#edits);
    for (let rest = chosen; rest !== 0; rest &= rest - 1) {
      const word = 31 - Math.clz32(rest & -rest);
      if (!this.accepts(0, words.bytes, words.startOf(word), words.endOf(word))) chosen ^= 1 << word;
    }
    return chosen;
  }

  #blocks(segment: Segment): Uint32Array {
    if (!this.#constraints) return numbersFrom(0, blockCountOf(segment));
    const blocks = new NumberList();
    if (this.#head) {
      const all = numbersFrom(0, blockCountOf(segment));
      for (const block of this.#head.#prune(segment, all, this.#lengths)) blocks.push(block);
    }
    for (const constraints of this.#constraints)
      for (const block of new BlockCandidates(segment, constraints).blocks()) blocks.push(block);
    return sortedSet(blocks.view());
  }

  /** Drops the blocks whose keys all have the wrong length, or all start in a way that is already too far off. */
  #prune(segment: Segment, blocks: Uint32Array, lengths = this.#lengths): Uint32Array {
    const { fences, fenceBounds, fenceShared, keyLengths } = segment.vocabulary;
    let [count, last, lastShared] = [0, 0, 0];
    for (let i = 0; i < blocks.length; i++) {
      const block = blocks[i];
      if ((keyLengths[block] & lengths) === 0) continue;
      // Fences are fed as words are: each resumes where it parts from the one before.
      const fence = fenceBounds[block];
      const most = Math.min(lastShared, fenceShared[block]);
      let shared = 0;
      while (shared < most && fences[fence + shared] === fences[last + shared] && fences[last + shared] < 0x80)
        shared++;
      this.accepts(shared, fences, fence + shared, fence + fenceShared[block]);
      if (this.#settledAt === UNSETTLED || this.#isAccepted) blocks[count++] = block;
      last = fence;
      lastShared = fenceShared[block];
    }
    return blocks.subarray(0, count);
  }
}
