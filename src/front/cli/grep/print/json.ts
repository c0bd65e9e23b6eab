import { isUtf8 } from "node:buffer";
import { pathToBytes } from "../../../../text/paths.ts";
import { Printer } from "./printer.ts";
import { Replacer } from "./replacer.ts";
import { statsJson } from "./stats.ts";

const textJson = (text: string): string => `{"text":${JSON.stringify(text)}}`;

/** Bytes as JSON: text if they are UTF-8, else base64. */
function dataJson(source: Buffer, start = 0, end = source.length): string {
  const text = source.toString("utf8", start, end);
  if (!text.includes("\ufffd") || isUtf8(source.subarray(start, end))) return textJson(text);
  return `{"bytes":"${source.toString("base64", start, end)}"}`;
}

/** Prints ripgrep's JSON Lines: `begin`, then `match` and `context`, then `end`, for each file that has any. */
export class JsonPrinter extends Printer {
  readonly #replacer =
    this.options.replacement === undefined ? undefined : new Replacer(this.options.replacement, this.submatches);
  #pathJson = "";

  matched(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean {
    const spans = this.submatches.spans(bytes, start, end);
    this.matchCount++;
    this.tally(bytes, start, end, spans.length / 2);
    return this.#writeLines("match", bytes, start, end, line, offset, spans);
  }

  context(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean {
    const spans = this.options.isInverted ? this.submatches.spans(bytes, start, end) : [];
    return this.#writeLines("context", bytes, start, end, line, offset, spans);
  }

  protected conclude(): boolean {
    if (this.printedOfFile > 0) {
      const stats = statsJson(this.fileStats);
      this.#writeMessage("end", `,"binary_offset":${this.nul?.offset ?? null},"stats":${stats}`);
    }
    return this.matchCount > 0;
  }

  #writeLines(
    type: string,
    bytes: Buffer,
    start: number,
    end: number,
    line: number,
    offset: number,
    spans: number[],
  ): true {
    if (this.printedOfFile === 0) {
      this.#pathJson = this.path.isWellFormed() ? textJson(this.path) : dataJson(pathToBytes(this.path));
      this.#writeMessage("begin", "");
    }
    const replaced = spans.length > 0 ? this.#replacer?.replace(bytes, start, end) : undefined;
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
