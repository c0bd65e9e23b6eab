import { endOfDirective } from "../../preprocessor.ts";
import type { ByteRange } from "../types.ts";

/** A file whose statements are to be told apart. */
export interface Masked {
  /** Comments are spaces, and strings are spaces between quotes. */
  readonly code: Buffer;
  /** The same, with a character for each byte. */
  readonly source: string;
  readonly partners: Uint32Array;
  readonly endAtLines?: boolean;
  readonly hasDeclarators?: boolean;
  /** Hears of each statement in order, and says whether to go on with the statements in its blocks. */
  judge(statement: ByteRange, depth: number, mustStay: boolean): boolean;
}

const [HASH] = Buffer.from("#");

export const tableOf = (test: RegExp): Uint8Array =>
  Uint8Array.from({ length: 256 }, (_, byte) => Number(test.test(String.fromCharCode(byte))));
export const OPENS = tableOf(/[{([]/);
const BRACKET_OR_HASH = tableOf(/[{([\])}#]/);

export const isAt = (pattern: RegExp, text: string, at: number): boolean => {
  pattern.lastIndex = at;
  return pattern.test(text);
};

/** For each opening bracket its closing one, and for each directive its line end. Undefined if they do not pair up. */
export function partnersOf(code: Buffer, source: string, hasPreprocessor = false): Uint32Array | undefined {
  const partners = new Uint32Array(code.length);
  const open: number[] = [];
  for (let at = 0; at < code.length; at++) {
    const byte = code[at];
    if (BRACKET_OR_HASH[byte] === 0) continue;
    if (OPENS[byte] === 1) open.push(at);
    else if (byte === HASH) {
      if (hasPreprocessor) at = partners[at] = endOfDirective(code, source, at);
    } else {
      const opening = open.pop();
      // Each closing bracket follows its opening one closely in ASCII.
      if (opening === undefined || (byte - code[opening] - 1) >>> 1 !== 0) return undefined;
      partners[opening] = at;
    }
  }
  return open.length === 0 ? partners : undefined;
}
