// A term such as `src/worksapce.ts` is no name, but each of its words may be misspelt or in another style.
import { allowedEdits } from "../../../text/edit-distance.ts";
import { keyOf } from "../../../text/words.ts";

const PATH_LIKE = /^(?=.*[./])[-./\p{L}\p{M}\p{N}_]+$/u;
const RUN = /[\p{L}\p{M}\p{N}_]+(?:-[\p{L}\p{M}\p{N}_]+)+/gu;
const WORD = /[\p{L}\p{M}\p{N}_]+/gu;
const MAX_WORDS = 32;

/** One word of a term, and what stands on either side of it. */
export interface TermWord {
  readonly key: string;
  readonly allowedEdits: number;
  readonly before: string;
  readonly after: string;
}

/** The words, and runs of words joined by hyphens, of a term that could be part of a path. */
export function pathWordsOf(text: string): TermWord[] {
  if (!PATH_LIKE.test(text)) return [];
  const found = [...text.matchAll(WORD), ...text.matchAll(RUN)];
  return (found.length > MAX_WORDS ? [] : found).map(({ 0: word, index }) => {
    const key = keyOf(word);
    return {
      key,
      allowedEdits: allowedEdits(key),
      before: text.slice(0, index),
      after: text.slice(index + word.length),
    };
  });
}
