import type { MatchKind } from "../../../model/page.ts";

/** How well something matches. Higher is better, so `and` is a minimum and `or` a maximum. */
export const Level = { none: 0, twoEdits: 1, oneEdit: 2, part: 3, style: 4, case: 5, word: 6 } as const;

const KINDS: readonly MatchKind[] = ["typo", "typo", "typo", "part", "style", "case", "word"];

export const kindOf = (level: number): MatchKind => KINDS[level];
export const levelOfEdits = (edits: number): number => Level.part - edits;
export const editsOf = (level: number): number => Math.max(0, Level.part - level);
