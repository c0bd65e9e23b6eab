import { NUL } from "../../regex/char-set.ts";
import type { Matcher } from "../../regex/matcher.ts";
import type { Emitter } from "./emitter.ts";
import type { LineEnds } from "./line-ends.ts";
import type { SearchOptions } from "./sink.ts";

/** Selects the matching lines of one text and their context, a stretch of whole lines at a time. */
export class LineSelection {
  /** How far the search had come when it ended early. */
  position = 0;
  readonly #matcher: Matcher;
  readonly #options: SearchOptions;
  readonly #ends: LineEnds;
  readonly #emitter: Emitter;
  #count = 0;
  #afterLeft = 0;

  constructor(matcher: Matcher, options: SearchOptions, ends: LineEnds, emitter: Emitter) {
    this.#matcher = matcher;
    this.#options = options;
    this.#ends = ends;
    this.#emitter = emitter;
  }

  /** Searches `bytes[from, to)`. False if the rest of the text need not be read. */
  search(bytes: Buffer, from: number, to: number): boolean {
    const found = this.#matcher.matchingLines(bytes, from, to);
    if (found.length === 0 && this.#skipsToHits()) return true;
    // The sink may call the matcher, which would overwrite its answer.
    const hits = found.slice();
    const firstLine = this.#emitter.lineAt(bytes, from);
    this.position = from;
    for (let at = from, next = 0; at < to && !this.#isOver(); ) {
      if (this.#skipsToHits()) {
        if (next === hits.length) break;
        at = hits[next];
        this.#emitter.setLine(at, firstLine + hits[next + 2]);
      }
      const isHit = next < hits.length && hits[next] === at;
      const end = isHit ? hits[next + 1] : this.#ends.endOfLine(bytes, at, to);
      if (isHit) next += 3;
      if (!this.#visit(bytes, at, end, isHit !== this.#options.invert)) return false;
      at = end;
    }
    return !this.#isOver();
  }

  #skipsToHits(): boolean {
    const { invert, passthru, stopOnNonmatch } = this.#options;
    return this.#afterLeft === 0 && !invert && !passthru && !(stopOnNonmatch && this.#count > 0);
  }

  #isOver(): boolean {
    return this.#count >= this.#options.maxCount && this.#afterLeft === 0 && !this.#options.passthru;
  }

  #visit(bytes: Buffer, start: number, end: number, isSelected: boolean): boolean {
    const { maxCount, after, passthru, stopOnNonmatch } = this.#options;
    const emitter = this.#emitter;
    if (isSelected && this.#count < maxCount) {
      this.#count++;
      this.#afterLeft = after;
      if (!emitter.emitBefore(bytes, start)) return false;
      this.position = end;
      return emitter.emit(bytes, start, end, true);
    }
    // Past the limit, ripgrep still marks a match within the trailing context as one, except in these modes.
    const isMatch = isSelected && !passthru && !stopOnNonmatch && this.#ends.byte !== NUL;
    if (isMatch || stopOnNonmatch) this.position = end;
    if (this.#afterLeft > 0 || passthru) {
      this.#afterLeft = Math.max(this.#afterLeft - 1, 0);
      if (!emitter.emit(bytes, start, end, isMatch)) return false;
    }
    return !(stopOnNonmatch && this.#count > 0);
  }
}
