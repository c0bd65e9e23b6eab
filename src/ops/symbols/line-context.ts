import type { Definition } from "../../model/definitions.ts";
import type { Snippet } from "../../model/page.ts";
import { lastAtMostInList } from "../../text/binary-search.ts";

/** The definitions on and around some lines of one file. */
export class LineContexts {
  readonly #onLine = new Map<number, Definition[]>();
  readonly #narrowest = new Map<number, Definition>();

  /** The definitions are in the file's order. */
  constructor(definitions: readonly Definition[], lines: readonly number[]) {
    for (const definition of definitions) {
      const others = this.#onLine.get(definition.line);
      if (others) others.push(definition);
      else this.#onLine.set(definition.line, [definition]);
    }
    const sorted = lines.toSorted((a, b) => a - b);
    // Narrow definitions take their lines first. Per position, `skip` leads past lines that are taken.
    const skip = sorted.map((_, i) => i + 1);
    const span = ({ firstLine, lastLine }: Definition): number => lastLine - firstLine;
    for (const definition of definitions.toSorted((a, b) => span(a) - span(b))) {
      const end = lastAtMostInList(sorted, definition.lastLine) + 1;
      for (let at = lastAtMostInList(sorted, definition.firstLine - 1) + 1; at < end; ) {
        const next = skip[at];
        if (!this.#narrowest.has(sorted[at])) this.#narrowest.set(sorted[at], definition);
        skip[at] = Math.max(next, end);
        at = next;
      }
    }
  }

  /** Adds to a snippet the definition on its line of which `isMatched` holds, or else the narrowest around it. */
  annotate(snippet: Snippet, isMatched: (definition: Definition) => boolean): Snippet {
    const defines = this.#onLine.get(snippet.line)?.find(isMatched);
    if (defines) return { ...snippet, defines };
    const within = this.#narrowest.get(snippet.line);
    return within ? { ...snippet, within } : snippet;
  }
}
