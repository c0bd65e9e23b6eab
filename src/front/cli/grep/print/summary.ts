import { Printer } from "./printer.ts";

const COLON = Buffer.from(":");

/** Prints at most one line for each file: its count or its path. */
export class SummaryPrinter extends Printer {
  matched(bytes: Buffer, start: number, end: number): boolean {
    const { format, quiet, keepsStats } = this.options;
    const { multiline } = this.submatches.pattern;
    const countsMatches = keepsStats || format === "count-matches" || (multiline && format === "count");
    const matches = countsMatches ? Math.max(this.submatches.spans(bytes, start, end).length / 2, 1) : 1;
    this.matchCount += multiline ? matches : 1;
    if (countsMatches) this.tally(bytes, start, end, matches);
    // A file that turns out to be binary is not counted or listed as without a match, so those are read to the end.
    return keepsStats || format === "files-without-match" || !(quiet || format === "files-with-matches");
  }

  context(): boolean {
    return true;
  }

  protected conclude(): boolean {
    const { format, quiet, includeZero } = this.options;
    const wantsNone = format === "files-without-match";
    if (this.nul?.endsSearch) return wantsNone;
    const isFound = wantsNone ? this.matchCount === 0 : this.matchCount > 0;
    if (quiet) return isFound;
    if (format === "count" || format === "count-matches") {
      if (isFound || includeZero) this.#writeCount(format === "count" ? this.matchCount : this.fileStats.matches);
    } else if (isFound) this.label.writeBefore(this.submatches.ends.terminator);
    return isFound;
  }

  #writeCount(count: number): void {
    if (this.options.withPath) this.label.writeBefore(COLON);
    this.out.number(count);
    this.out.put(this.submatches.ends.terminator);
  }
}
