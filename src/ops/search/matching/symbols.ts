import { LineCollector } from "../../../corpus/line-sets.ts";
import type { Located, OutlineLookup } from "../../../corpus/outlines.ts";
import type { Definition } from "../../../model/definitions.ts";
import type { Lines, Scope } from "../../../model/store.ts";
import { planOf } from "../../../query/plan/planner.ts";
import { foldCase, keyOf } from "../../../text/words.ts";
import { type Name, nameKeyOf, readingsOf } from "../../symbols/name.ts";
import { Level } from "./level.ts";
import { Literal } from "./needle.ts";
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

/** Finds the definitions that a term names, and adds their lines to its evidence. */
export class Symbols {
  readonly #outlines: OutlineLookup;
  readonly #paths: readonly string[];
  readonly #signal: AbortSignal | undefined;

  constructor(outlines: OutlineLookup, paths: readonly string[], signal: AbortSignal | undefined) {
    this.#outlines = outlines;
    this.#paths = paths;
    this.#signal = signal;
  }

  /** For `sym:`: the names that hold the term, or are it in another style. */
  async matching(evidence: TermMatches, scope: Scope): Promise<void> {
    const { needle, key, allowsStyles } = evidence;
    const holding = await this.#outlines.at(await this.#linesHolding(evidence, scope));
    add(evidence, holding, ({ definition }) =>
      needle instanceof Literal ? needle.levelIn(definition.name) : Level.word,
    );
    if (allowsStyles) {
      const restyled = (await this.#withWord(key, scope)).filter(({ definition }) => {
        return keyOf(definition.name) === key || needle.spans(definition.name).length === 0;
      });
      add(evidence, restyled, () => Level.style);
    }
    await this.qualified(evidence, scope, Level.word);
  }

  /** The definitions that `Type.method` names, though their lines do not hold that text. None is better than `most`. */
  async qualified(evidence: TermMatches, scope: Scope, most: number): Promise<void> {
    const { needle, key, isStrict, term } = evidence;
    const name = key === "" && term.form === "bare" && readingsOf(term.text).find(({ qualifier }) => qualifier);
    if (!name || !(needle instanceof Literal)) return;
    const least = needle.isSensitive ? Level.word : isStrict ? Level.case : Level.style;
    add(evidence, await this.#withWord(nameKeyOf(name.text), scope), ({ row, definition }) => {
      const level = levelAsName(name, definition, this.#paths[row]);
      return level < least ? Level.none : Math.min(level, most);
    });
  }

  async #withWord(key: string, scope: Scope): Promise<Located[]> {
    const found: Located[][] = [];
    for (const { lines } of await this.#outlines.named(key, 0, scope)) found.push(await this.#outlines.at(lines));
    return found.flat().sort((a, b) => a.row - b.row || a.definition.line - b.definition.line);
  }

  async #linesHolding({ needle }: TermMatches, scope: Scope): Promise<Lines> {
    const plan = planOf(needle.matcher);
    const outlines = await this.#outlines.holding(plan, scope);
    const options = { matching: needle.pattern, signal: this.#signal };
    const found = new LineCollector();
    for await (const { rows, lines } of outlines.read(await outlines.candidates(plan, scope), options)) {
      for (let i = 0; i < rows.length; i++) found.add(rows[i], lines[i]);
    }
    return found.finish();
  }
}

/** The definitions ascend by row and line. */
function add(evidence: TermMatches, found: readonly Located[], judge: (located: Located) => number): void {
  const byLevel = Array.from({ length: Level.word + 1 }, () => ({ lines: new LineCollector(), row: -1, line: 0 }));
  for (const located of found) {
    const { row, definition } = located;
    const level = judge(located);
    if (level === Level.none) continue;
    evidence.addDefinedName(row, definition.name);
    const last = byLevel[level];
    if (last.row !== row || last.line < definition.line) last.lines.add(row, definition.line);
    [last.row, last.line] = [row, definition.line];
  }
  for (const [level, { lines }] of byLevel.entries()) evidence.addLines({ level, lines: lines.finish() });
}
