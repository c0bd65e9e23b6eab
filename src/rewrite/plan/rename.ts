// What a rename needs to know of the whole tree: the spellings of its name, and whether any file stands in its way.
import { DowseError } from "../../model/errors.ts";
import { LONG_WORD_BYTES } from "../../model/plan.ts";
import type { LeftMatches } from "../../model/preview.ts";
import type { Remedy } from "../../model/remedy.ts";
import type { Word } from "../../model/store.ts";
import { eachLine } from "../../search/lines/line-sets.ts";
import { masked, rowsOfScope } from "../../search/scopes.ts";
import { dialectOf } from "../../syntax/dialects.ts";
import { languagesReserving } from "../../syntax/roles/reserved-words.ts";
import { codePoints, isWordChar, keyOf } from "../../text/words.ts";
import type { Conflict } from "../edits/editor.ts";
import type { Recipe } from "../edits/recipe.ts";
import { wholeWords } from "../edits/regex-editor.ts";
import { withoutHyphens } from "../edits/rename-editor.ts";
import { isOnePart, isSameName, respell } from "../edits/respell.ts";
import type { Change } from "../types.ts";
import type { Search } from "./candidates.ts";
import { plansOf } from "./plans.ts";

export type Rename = Extract<Change, { mode: "rename" }>;

const CONFLICTS_NAMED = 5;

function refuse(problem: string, remedy?: Remedy): never {
  throw new DowseError("bad-argument", problem, { remedy });
}

export const keyOfName = (name: string): string => keyOf(name.replaceAll(" ", ""));

export function checkName(name: string): void {
  const isName = name.split(/[ -]/).every((piece) => piece !== "" && codePoints(piece).every(isWordChar));
  if (!isName || keyOf(name) === "")
    refuse(`a rename takes two names, such as parseConfig, and "${name}" is not one`, {
      command: "use --word or --regex for other text",
      program: "set mode to word or regex for other text",
    });
  // The index knows no longer words, and a spelling may have a joiner after each character.
  if (Buffer.byteLength(name) > LONG_WORD_BYTES / 2)
    refuse(`a rename takes names of up to ${LONG_WORD_BYTES / 2} bytes`, {
      command: "use --word for longer ones",
      program: "set mode to word for longer ones",
    });
}

export function refuseConflicts(conflicts: readonly (Conflict & { readonly path: string })[]): never {
  const named = conflicts.slice(0, CONFLICTS_NAMED).map(({ path, reason }) => `in ${path}, ${reason}`);
  const others = conflicts.length > named.length ? [`so in ${conflicts.length - named.length} more`] : [];
  const remedy = conflicts.every(({ isMerge }) => isMerge)
    ? {
        command: "choose another name, leave a spelling out with --except, or add --allow-merge if that is meant",
        program: "choose another name, or set allowMerge if that is meant",
      }
    : { command: "choose another name, or leave a spelling out with --except", program: "choose another name" };
  refuse(`nothing is renamed: ${[...named, ...others].join("; ")}`, remedy);
}

/** Per row, 1 if it has two words that would be spelt alike, or one that would be a keyword in some language. */
function suspectsAmong(words: readonly Word[], spellings: ReadonlyMap<string, string>, rowCount: number): Uint8Array {
  const suspects = new Uint8Array(rowCount);
  const rowsByOutcome = new Map<string, Set<number>>();
  for (const { spelling, lines } of new Map(words.map((word) => [word.spelling, word])).values()) {
    const outcome = withoutHyphens(spellings.get(spelling) ?? spelling);
    const isReserved = spellings.has(spelling) && languagesReserving(outcome).length > 0;
    const rows = rowsByOutcome.get(outcome) ?? new Set();
    rowsByOutcome.set(outcome, rows);
    for (const row of lines.rows) {
      if (isReserved || rows.has(row)) suspects[row] = 1;
      rows.add(row);
    }
  }
  return suspects;
}

/**
 * Whether code imports a word or uses it as a member, and none defines it. A plain word is often a library's name in another
 * case, as Go's `r.Body` is beside a `body`, and Python's `Path` beside a `path`.
 */
async function isOfLibrary({ spelling, lines }: Word, { view, signal }: Search): Promise<boolean> {
  const borrowed = new RegExp(`(?:[\\w)\\]](?:\\.|->|::)|^\\s*(?:import|from|use|using)\\b[^"']*\\b)${spelling}\\b`);
  const { snapshot } = view;
  let isBorrowed = false;
  for await (const passages of snapshot.read(lines, { signal })) {
    eachLine(passages, (row, _, bytes) => {
      isBorrowed ||= dialectOf(snapshot.rows.paths[row]) !== undefined && borrowed.test(bytes.toString());
    });
    if (isBorrowed) break;
  }
  if (!isBorrowed) return false;
  const everywhere = (await snapshot.words(keyOf(spelling), 0, view.scope)).find((word) => word.spelling === spelling);
  const outlines = await view.outlines(everywhere?.lines.rows);
  return (await outlines.snapshot.words(keyOf(spelling), 0, view.scope)).every((word) => word.spelling !== spelling);
}

/** Refuses a rename that any file stands in the way of, before a line of its diff is shown. */
export async function renameRecipe(change: Rename, search: Search): Promise<Recipe> {
  const { pattern: old, replacement: renamed, except = [], everywhere = false, allowMerge = false } = change;
  const { view, scope, onNotice } = search;
  const stray = except.find((spelling) => keyOf(spelling) !== keyOfName(old));
  if (stray !== undefined) refuse(`--except takes a spelling of ${old}, and ${stray} is not one`);
  const [oldWords, newWords] = await Promise.all(
    [old, renamed].map((name) => view.snapshot.words(keyOfName(name), 0, scope)),
  );
  const spellings = new Map<string, string>();
  for (const word of oldWords.filter(({ spelling }) => !except.includes(spelling))) {
    const { spelling } = word;
    if (!isSameName(spelling, old)) onNotice?.(`${spelling} is left as it is, since its parts are not those of ${old}`);
    else if (isOnePart(old) && spelling !== old && (await isOfLibrary(word, search)))
      onNotice?.(`${spelling} is left as it is, since the code takes it from elsewhere and does not define it`);
    else spellings.set(spelling, respell(spelling, old, renamed));
  }
  const pattern = wholeWords([...spellings.keys()]);
  const recipe: Recipe = { kind: "spellings", pattern, spellings, everywhere, allowsMerge: allowMerge };

  const suspects = suspectsAmong([...oldWords, ...newWords], spellings, view.snapshot.rows.paths.length);
  const trial = { ...search, scope: masked(scope, suspects), onOmission: () => {} };
  const conflicts: Parameters<typeof refuseConflicts>[0][number][] = [];
  if (suspects.includes(1))
    for await (const plan of plansOf(recipe, trial, { checkSyntax: false }))
      if ("conflict" in plan) conflicts.push({ ...plan.conflict, path: search.pathOf(plan.row) });
  if (conflicts.length > 0) refuseConflicts(conflicts);

  const outcomes = [...spellings].filter(([from, to]) => from !== to).map(([, to]) => to);
  const taken = newWords.map(({ spelling }) => spelling).filter((spelling) => outcomes.includes(spelling));
  if (taken.length > 0 && !allowMerge)
    onNotice?.(`in use already: ${taken.join(", ")}; check that no two things come to share a name`);
  return recipe;
}

/** The files and directories that are called by the old name. Imports of them may have changed, and they have not. */
export function namesakesOf({ pattern }: Rename, { view, scope, pathOf, protectionOf }: Search): LeftMatches[] {
  // A name has only word characters, none of which means anything to a regex.
  const namesake = new RegExp(`(?:^|/)_*${[...keyOfName(pattern)].join("[-_]?")}_*(?:/|(?:\\.[^/]*)?$)`, "iu");
  const paths = new Set<string>();
  for (const row of rowsOfScope(scope)) {
    const repository = view.named ? view.snapshot.rows.repository(row).length : 0;
    const match = namesake.exec(pathOf(row).slice(repository));
    if (match && protectionOf(row)[0] === "edit") paths.add(pathOf(row).slice(0, repository + match.index) + match[0]);
  }
  return Array.from(paths, (path) => ({ path, reason: "filename", lines: [] }));
}
