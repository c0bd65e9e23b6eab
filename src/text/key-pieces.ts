import type { CharSet } from "../model/plan.ts";
import { foldChar, isJoiner, MAX_CASES } from "./words.ts";

/** What every character of a set becomes in a key, if that is one thing. */
function keyCharOf(set: CharSet): string | undefined {
  const folded = foldChar(set[0]);
  for (let i = 0; i < set.length; i += 2) {
    if (set[i + 1] - set[i] >= MAX_CASES) return undefined;
    for (let char = set[i]; char <= set[i + 1]; char++) if (foldChar(char) !== folded) return undefined;
  }
  return isJoiner(folded) ? "" : String.fromCodePoint(folded);
}

/** What is known of the key of these characters: the text before, between and after those that are open. */
export function keyPiecesOf(chars: readonly CharSet[]): string[] {
  const pieces = [""];
  for (const set of chars) {
    const char = keyCharOf(set);
    if (char === undefined) pieces.push("");
    else pieces[pieces.length - 1] += char;
  }
  return pieces;
}
