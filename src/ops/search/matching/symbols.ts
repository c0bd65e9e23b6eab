import { LineCollector } from "../../../corpus/line-sets.ts";
import type { LocatedDefinition, OutlineLookup } from "../../../corpus/outlines.ts";
import type { Definition } from "../../../model/definitions.ts";
import type { Scope } from "../../../model/store.ts";
import { foldCase, keyOf } from "../../../text/words.ts";
import { type Name, nameKeyOf } from "../../symbols/name.ts";
import type { QualifiedLookup } from "../plan.ts";
import { Level, Literal, type Needle } from "./needle.ts";
import type { TermMatches } from "./term-matches.ts";

/** How well a whole name is what was typed: `word`, `case`, `style` or not at all. */
function levelAsWhole(typed: string, name: string): number {
  if (name === typed) return Level.word;
  if (foldCase(name) === foldCase(typed)) return Level.case;
  return nameKeyOf(name) === nameKeyOf(typed) ? Level.style : Level.none;
}

/** What may stand before a name: its container, or else its module or package, which is its file or directory. */
function ownersOf({ container }: Definition, path: string): string[] {
  if (container) return [container];
  const [file, directory = ""] = path.split("/").reverse();
  return [file.replace(/\.[^.]*$/, ""), directory];
}

/** How well a definition in the file at `path` is the whole of a name. */
export function levelAsName({ text, qualifier }: Name, definition: Definition, path: string): number {
  const level = levelAsWhole(text, definition.name);
  if (qualifier === undefined || level === Level.none) return level;
  return Math.min(level, Math.max(...ownersOf(definition, path).map((owner) => levelAsWhole(qualifier, owner))));
}

/** Finds the definitions that a term names, and adds their lines to its matches. */
export class SymbolFinder {
  readonly #matches: TermMatches;
  readonly #outlines: OutlineLookup;
  readonly #paths: readonly string[];
  readonly #signal: AbortSignal | undefined;

  constructor(
    matches: TermMatches,
    outlines: OutlineLookup,
    paths: readonly string[],
    signal: AbortSignal | undefined,
  ) {
    this.#matches = matches;
    this.#outlines = outlines;
    this.#paths = paths;
    this.#signal = signal;
  }

  async matching(needle: Needle, scope: Scope): Promise<void> {
    const { linePlan, pattern } = needle;
    const outlines = await this.#outlines.snapshotForPlan(linePlan, scope);
    const candidates = await outlines.candidates(linePlan, scope);
    const found = new LineCollector();
    for await (const { rows, lines } of outlines.read(candidates, { matching: pattern, signal: this.#signal })) {
      for (let i = 0; i < rows.length; i++) found.add(rows[i], lines[i]);
    }
    this.#add(await this.#outlines.definitionsAt(found.finish()), ({ definition }) =>
      needle instanceof Literal ? needle.levelIn(definition.name) : Level.word,
    );
  }

  async inOtherStyles(key: string, scope: Scope): Promise<void> {
    const { needle } = this.#matches.term;
    this.#add(await this.#withWord(key, scope), ({ definition: { name } }) =>
      keyOf(name) === key || needle.spans(name).length === 0 ? Level.style : Level.none,
    );
  }

  async qualified({ name, minLevel, maxLevel }: QualifiedLookup, scope: Scope): Promise<void> {
    this.#add(await this.#withWord(nameKeyOf(name.text), scope), ({ row, definition }) => {
      const level = levelAsName(name, definition, this.#paths[row]);
      return level < minLevel ? Level.none : Math.min(level, maxLevel);
    });
  }

  async #withWord(key: string, scope: Scope): Promise<LocatedDefinition[]> {
    const found: LocatedDefinition[][] = [];
    for (const { lines } of await this.#outlines.definedWords(key, 0, scope))
      found.push(await this.#outlines.definitionsAt(lines));
    return found.flat().sort((a, b) => a.row - b.row || a.definition.line - b.definition.line);
  }

  /** The definitions ascend by row and line. */
  #add(found: readonly LocatedDefinition[], levelOf: (located: LocatedDefinition) => number): void {
    const byLevel = Array.from({ length: Level.word + 1 }, () => ({ lines: new LineCollector(), row: -1, line: 0 }));
    for (const located of found) {
      const { row, definition } = located;
      const level = levelOf(located);
      if (level === Level.none) continue;
      this.#matches.addDefinedName(row, definition.name);
      const last = byLevel[level];
      if (last.row !== row || last.line < definition.line) last.lines.add(row, definition.line);
      [last.row, last.line] = [row, definition.line];
    }
    for (const [level, { lines }] of byLevel.entries()) this.#matches.addLines({ level, lines: lines.finish() });
  }
}
