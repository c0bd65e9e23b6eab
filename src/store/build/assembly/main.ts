// The kernel that builds a segment. See ../segment-writer.ts for how it is called.
import { arenaSize, resetArena } from "./arena";
import { resetGrams } from "./grams";
import { resetOutput } from "./output";
import { ITEM_BYTES } from "./sort";
import { resetWords, spellingBytes, tableBits, wordCount } from "./words";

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

/** Besides its key, a word's trigrams take about this much. */
const GRAM_BYTES_PER_WORD = 8;

export function reset(): void {
  resetArena();
  resetOutput();
  resetWords();
  resetGrams();
}

/** How much memory the segment will have taken once it is encoded. */
export function footprint(): f64 {
  const keysAndGrams = f64(spellingBytes) + f64(wordCount) * f64(GRAM_BYTES_PER_WORD);
  // Those take the place of the table, once the items are made from it.
  return f64(arenaSize()) + f64(wordCount) * f64(ITEM_BYTES) + max(0, keysAndGrams - f64(8 << tableBits));
}
