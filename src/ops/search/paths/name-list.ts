import { countIn, includes } from "../../../corpus/scopes.ts";
import type { Scope } from "../../../model/store.ts";
import type { Matcher } from "../../../regex/matcher.ts";
import { lastAtMost } from "../../../text/binary-search.ts";
import { pathToBytes } from "../../../text/paths.ts";
import { foldCase } from "../../../text/words.ts";
import type { Literal } from "../matching/needle.ts";

/** For a smaller share of the names, a search of each is quicker than one of all. */
const FEW_SHARE = 1 / 8;

/** A name per row, in one string: one native search covers them all, and a string per row would take as much memory again. */
export class NameList {
  readonly count: number;
  readonly firstRow: number;
  /** Each name, and a line end after it. */
  readonly text: string;
  /** Where each name starts in `text`, and where the text ends. */
  readonly starts: Uint32Array;
  #folded: string | undefined;
  #bytes: Buffer | undefined;

  constructor(names: readonly string[], firstRow: number) {
    this.count = names.length;
    this.firstRow = firstRow;
    this.text = [...names, ""].join("\n");
    this.starts = new Uint32Array(names.length + 1);
    for (let i = 0; i < names.length; i++) this.starts[i + 1] = this.starts[i] + names[i].length + 1;
  }

  nameOf(row: number): string {
    return this.text.slice(this.starts[row - this.firstRow], this.starts[row - this.firstRow + 1] - 1);
  }

  /** A new array of all names. */
  toArray(): string[] {
    return Array.from({ length: this.count }, (_, i) => this.nameOf(this.firstRow + i));
  }

  /** Visits each place in `text` that holds a literal, with the start of the last component of the name there. */
  eachOccurrence(literal: Literal, scope: Scope, visit: (row: number, at: number, nameStart: number) => void): void {
    const { starts, firstRow } = this;
    const text = literal.isSensitive ? this.text : this.#foldedText();
    if (scope.mask && FEW_SHARE * this.count > countIn(scope)) {
      for (let row = scope.start; row < scope.end; row++) {
        if (scope.mask[row] === 0) continue;
        const start = starts[row - firstRow];
        const name = text.slice(start, starts[row - firstRow + 1]);
        for (let at = name.indexOf(literal.sought); at >= 0; at = name.indexOf(literal.sought, at + 1))
          visit(row, start + at, start + name.lastIndexOf("/") + 1);
      }
      return;
    }
    const end = starts[scope.end - firstRow];
    let [i, nameStart] = [-1, 0];
    let at = text.indexOf(literal.sought, starts[scope.start - firstRow]);
    while (at >= 0 && at < end) {
      if (at >= starts[i + 1]) {
        i = at < starts[i + 2] ? i + 1 : lastAtMost(starts, at);
        nameStart = starts[i] + this.nameOf(firstRow + i).lastIndexOf("/") + 1;
      }
      const isWanted = includes(scope, firstRow + i);
      if (isWanted) visit(firstRow + i, at, nameStart);
      at = text.indexOf(literal.sought, isWanted ? at + 1 : starts[i + 1]);
    }
  }

  /** The rows whose name a regex matches. */
  matching(matcher: Matcher): number[] {
    this.#bytes ??= pathToBytes(
      this.toArray()
        .map((name) => `${name.replaceAll("\n", " ")}\n`)
        .join(""),
    );
    const found = matcher.matchingLines(this.#bytes, 0, this.#bytes.length);
    return Array.from({ length: found.length / 3 }, (_, i) => this.firstRow + found[3 * i + 2]);
  }

  #foldedText(): string {
    this.#folded ??= foldCase(this.text);
    return this.#folded;
  }
}
