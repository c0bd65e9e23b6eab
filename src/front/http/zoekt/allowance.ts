import { MAX_REPLY_BYTES } from "../../../model/limits.ts";

/** Generous for the JSON around one match, chunk or line, and around one file. */
const BYTES_PER_PART = 256;
/** Room for the part that goes past the limit, and for all that is not counted. */
const RESERVE_BYTES = MAX_REPLY_BYTES / 4;

/** What one answer may still show. */
export class Allowance {
  matches: number;
  #bytes = MAX_REPLY_BYTES - RESERVE_BYTES;

  constructor(matches: number) {
    this.matches = matches;
  }

  get isFull(): boolean {
    return this.#bytes <= 0;
  }

  get isSpent(): boolean {
    return this.matches <= 0 || this.isFull;
  }

  /** As many of these as may be shown, and at least the first. */
  take<Match>(matches: readonly Match[]): Match[] {
    const taken = matches.slice(0, Math.max(1, Math.min(this.matches, Math.floor(this.#bytes / BYTES_PER_PART))));
    this.matches -= taken.length;
    this.#bytes -= BYTES_PER_PART * (taken.length + 1);
    return taken;
  }

  /** Go writes bytes in base64. */
  encode(bytes: Buffer, from = 0, to = bytes.length): string {
    const text = bytes.toString("base64", from, to);
    this.#bytes -= text.length;
    return text;
  }
}
