// Chooses the printer for an output format, and holds those for summaries and JSON.

import { isUtf8 } from "node:buffer";
import type { Submatches } from "../../../../ops/grep/submatches.ts";
import { pathToBytes } from "../../../../text/paths.ts";
import type { PrintOptions } from "./options.ts";
import { type MatchedText, Printer } from "./printer.ts";
import { StandardPrinter } from "./standard.ts";
import { statsJson } from "./stats.ts";

export function createPrinter(options: PrintOptions, submatches: Submatches): Printer {
  if (options.format === "lines" && !options.quiet) return new StandardPrinter(options, submatches);
  if (options.format === "json" && !options.quiet) return new JsonPrinter(options, submatches);
  return new SummaryPrinter(options, submatches);
}

const COLON = Buffer.from(":");

/** Prints at most one line for each file: its count or its path. */
class SummaryPrinter extends Printer {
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

const textJson = (text: string): string => `{"text":${JSON.stringify(text)}}`;

/** Bytes as JSON: text if they are UTF-8, else base64. */
function dataJson(source: Buffer, start = 0, end = source.length): string {
  const text = source.toString("utf8", start, end);
  if (!text.includes("\ufffd") || isUtf8(source.subarray(start, end))) return textJson(text);
  return `{"bytes":"${source.toString("base64", start, end)}"}`;
}

/** Prints ripgrep's JSON Lines: `begin`, then `match` and `context`, then `end`, for each file that has any. */
class JsonPrinter extends Printer {
  #pathJson = "";

  matched(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean {
    const spans = this.submatches.spans(bytes, start, end);
    this.matchCount++;
    this.tally(bytes, start, end, spans.length / 2);
    return this.#writeLines("match", { bytes, start, end, spans }, line, offset);
  }

  context(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean {
    const spans = this.options.isInverted ? this.submatches.spans(bytes, start, end) : [];
    return this.#writeLines("context", { bytes, start, end, spans }, line, offset);
  }

  protected conclude(): boolean {
    if (this.printedOfFile > 0) {
      const stats = statsJson(this.fileStats);
      this.#writeMessage("end", `,"binary_offset":${this.nul?.offset ?? null},"stats":${stats}`);
    }
    return this.matchCount > 0;
  }

  #writeLines(type: string, { bytes, start, end, spans }: MatchedText, line: number, offset: number): true {
    if (this.printedOfFile === 0) {
      this.#pathJson = this.path.isWellFormed() ? textJson(this.path) : dataJson(pathToBytes(this.path));
      this.#writeMessage("begin", "");
    }
    const replaced = spans.length > 0 ? this.replacer?.replace(bytes, start, end) : undefined;
    const submatches: string[] = [];
    for (let i = 0; i < spans.length; i += 2) {
      const match = dataJson(bytes, spans[i], spans[i + 1]);
      const replacement = replaced
        ? `,"replacement":${dataJson(replaced.bytes, replaced.spans[i], replaced.spans[i + 1])}`
        : "";
      submatches.push(`{"match":${match}${replacement},"start":${spans[i] - start},"end":${spans[i + 1] - start}}`);
    }
    const place = `"line_number":${this.options.lineNumber ? line : null},"absolute_offset":${offset}`;
    this.#writeMessage(type, `,"lines":${dataJson(bytes, start, end)},${place},"submatches":[${submatches.join(",")}]`);
    return true;
  }

  #writeMessage(type: string, fields: string): void {
    this.out.text(`{"type":"${type}","data":{"path":${this.#pathJson}${fields}}}\n`);
  }
}
