import type { AnalysisStatus } from "../model/definitions.ts";

const MIB = 1 << 20;

export const MAX_FILE_BYTES = 64 * MIB;

/** The most text that the parser is given, after bodies are blanked. A tree takes many times the memory of the text. */
export const MAX_PARSED_CHARACTERS = 4 * MIB;

export type ParseFailure = AnalysisStatus & { readonly reason: string };

export function tooLarge(limit: number): ParseFailure {
  return { kind: "too-large", reason: `it has more than ${limit / MIB} MiB of code to parse` };
}

/** How deeply nodes that may define something can nest. Finding the parent of one takes a step for each level. */
export const MAX_NESTING = 1000;

/** Thrown through the parser, which is the only way to stop a grammar's scanner. */
export class Overrun extends Error {}

export const TOO_MUCH_WORK = "far more work than its size explains";
