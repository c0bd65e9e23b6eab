import type { AnalysisStatus } from "../model/definitions.ts";

const MIB = 1 << 20;

export const MAX_FILE_BYTES = 64 * MIB;

/** The most text that the parser is given, after bodies are blanked. A tree takes many times the memory of the text. */
export const MAX_PARSED_CHARACTERS = 4 * MIB;

// Steps and reads, unlike time, are the same on every run.

/** Real code takes one or two steps for each character. */
export const maxParserSteps = (characters: number): number => 100_000 + 20 * characters;

/** A grammar's scanner may look far ahead again and again, which takes no step. */
export const maxCharactersRead = (characters: number): number => 4 * MIB + 100 * characters;

/** For the rare text on which single steps are slow. */
export const MAX_PARSE_SECONDS = 20;

export type ParseFailure = AnalysisStatus & { readonly reason: string };

export function tooLarge(limit: number): ParseFailure {
  return { kind: "too-large", reason: `it has more than ${limit / MIB} MiB of code to parse` };
}

/** How deeply nodes that may define something can nest. Finding the parent of one takes a step for each level. */
export const MAX_NESTING = 1000;

/** Thrown through the parser, which is the only way to stop a grammar's scanner. */
export class Overrun extends Error {}

export const TOO_MUCH_WORK = "far more work than its size explains";
