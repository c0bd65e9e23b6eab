import { LineCollector } from "../../../corpus/line-sets.ts";
import type { LocatedDefinition, OutlineLookup } from "../../../corpus/outlines.ts";
import type { Definition } from "../../../model/definitions.ts";
import type { Scope } from "../../../model/store.ts";
import { foldCase, keyOf } from "../../../text/words.ts";
import { type Name, nameKeyOf } from "../../symbols/name-lookup.ts";
import type { SymbolLookup, TermPlan } from "../plan.ts";
import { Level, Literal } from "./needle.ts";
import type { SearchContext, TermMatches } from "./term-matches.ts";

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

/** The definitions that a lookup may mean, ascending by row and line. */
async function candidatesOf(lookup: SymbolLookup, outlines: OutlineLookup, scope: Scope, signal?: AbortSignal) {
  if (lookup.kind !== "symbol") {
    const found: LocatedDefinition[][] = [];
    for (const { lines } of await outlines.definedWords(lookup.key, 0, scope))
      found.push(await outlines.definitionsAt(lines));
    return found.flat().sort((a, b) => a.row - b.row || a.definition.line - b.definition.line);
  }
  const { linePlan, pattern: matching } = lookup.needle;
  const snapshot = await outlines.snapshotForPlan(linePlan, scope);
  const found = new LineCollector();
  for await (const { rows, lines } of snapshot.read(await snapshot.candidates(linePlan, scope), { matching, signal })) {
    for (let i = 0; i < rows.length; i++) found.add(rows[i], lines[i]);
  }
  return outlines.definitionsAt(found.finish());
}

function levelOf(lookup: SymbolLookup, { needle }: TermPlan, definition: Definition, path: string): number {
  const { name } = definition;
  if (lookup.kind === "symbol") return lookup.needle instanceof Literal ? lookup.needle.levelIn(name) : Level.word;
  if (lookup.kind === "symbolWord")
    return keyOf(name) === lookup.key || needle.spans(name).length === 0 ? Level.style : Level.none;
  const level = levelAsName(lookup.name, definition, path);
  return level < lookup.minLevel ? Level.none : Math.min(level, lookup.maxLevel);
}

/** Adds the lines of the definitions that a lookup finds to a term's matches. */
export async function findSymbolLines(
  { corpus, signal, outlines, allOutlines }: SearchContext,
  lookup: SymbolLookup,
  matches: TermMatches,
  scope: Scope,
): Promise<void> {
  const { term } = matches;
  const byLevel = Array.from({ length: Level.word + 1 }, () => ({ lines: new LineCollector(), row: -1, line: 0 }));
  for (const { row, definition } of await candidatesOf(lookup, term.isSymbol ? allOutlines : outlines, scope, signal)) {
    const level = levelOf(lookup, term, definition, corpus.snapshot.rows.paths[row]);
    if (level === Level.none) continue;
    matches.addDefinedName(row, definition.name);
    const last = byLevel[level];
    if (last.row !== row || last.line < definition.line) last.lines.add(row, definition.line);
    [last.row, last.line] = [row, definition.line];
  }
  for (const [level, { lines }] of byLevel.entries()) matches.addLines({ level, lines: lines.finish() });
}
