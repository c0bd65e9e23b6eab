// The kernel that builds a segment. See ../kernel.ts for how it is called.
import { arenaSize, resetArena } from "./arena";
import { resetGrams } from "./grams";
import { resetOutput } from "./output";
import { ITEM_BYTES } from "./sort";
import { resetWords, spellingBytes, wordCount } from "./words";

export { allocate } from "./arena";
export { compress } from "./compress";
export {
  blockSize,
  capitals,
  fence,
  fenceShared,
  gram,
  keyLengths,
  nextGramList,
  nextLongPostings,
  nextVocabularyBlock,
  smallLetters,
  startEncoding,
} from "./encode";
export { MARK_NUMBERS, SYMBOLS } from "./grams";
export { output } from "./output";
export { tokenize } from "./tokenize";
export { CASE_FOLDS, UNICODE_TABLE_BYTES, WORD_RANGES } from "./unicode";

/** Sorting takes an item and a key for each word, and its trigrams about this much. */
const ENCODING_BYTES_PER_WORD = ITEM_BYTES + 8;

export function reset(): void {
  resetArena();
  resetOutput();
  resetWords();
  resetGrams();
}

/** How much memory the segment will have taken once it is encoded. */
export function footprint(): f64 {
  return f64(arenaSize()) + f64(spellingBytes) + f64(wordCount) * f64(ENCODING_BYTES_PER_WORD);
}
