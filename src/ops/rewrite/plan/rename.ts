// The part of a rename that needs the whole corpus: which spellings of the name exist, and whether any file has a
// conflict.

import { DowseError, type Remedy } from "../../../base/errors.ts";
import { eachLine } from "../../../corpus/line-sets.ts";
import { masked, rowsOfScope } from "../../../corpus/scopes.ts";
import { languageOf } from "../../../model/languages.ts";
import { LONG_WORD_BYTES } from "../../../model/plan.ts";
import type { LeftMatches } from "../../../model/preview.ts";
import type { NearWord } from "../../../model/repository-filter.ts";
import type { Snapshot, Word } from "../../../model/store.ts";
import { dialectOf } from "../../../syntax/dialects.ts";
import { isMagic, languagesDeclaring, languagesReserving } from "../../../syntax/roles/reserved-words.ts";
import { codePoints, isWordChar, keyOf } from "../../../text/words.ts";
import type { RenameConflict } from "../edits/edit.ts";
import type { EditSpec } from "../edits/editor.ts";
import { wholeWords } from "../edits/regex-editor.ts";
import { withoutHyphens } from "../edits/rename-editor.ts";
import { isOnePart, isSameName, respell } from "../edits/respell.ts";
import type { Change } from "../types.ts";
import { planCandidates, type RewriteContext } from "./candidates.ts";

export type Rename = Extract<Change, { mode: "rename" }>;

const CONFLICTS_NAMED = 5;
/** What stands before a member's name, and before a name that is imported by other than a relative path or an alias of one. */
const MEMBER = /[\w)\]](?:\.|->|::)/;
const IMPORT = /^\s*(?:import|from|use|using)\b(?!.*["'](?:\.|[@~]\/))[^"']*\b/;

function refuse(problem: string, remedy?: Remedy): never {
  throw new DowseError("bad-argument", problem, { remedy });
}

const keyOfName = (name: string): string => keyOf(name.replaceAll(" ", ""));

/** The old name and the new one, in every style. The new one may be in use already, which can refuse the rename. */
export const lookupsOfRename = ({ pattern, replacement }: Rename): NearWord[] =>
  [pattern, replacement].map((name) => ({ kind: "word", key: keyOfName(name), edits: 0 }));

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

export function refuseConflicts(conflicts: readonly (RenameConflict & { readonly path: string })[]): never {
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
function possibleConflicts(
  words: readonly Word[],
  spellings: ReadonlyMap<string, string>,
  rowCount: number,
): Uint8Array {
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

/** Whether code imports a word from a package, uses it as a member, or has it from its language. */
async function isFromLibrary(
  { spelling, lines }: Word,
  { corpus: { snapshot }, signal }: RewriteContext,
): Promise<boolean> {
  const declaring = languagesDeclaring(spelling);
  if (lines.rows.some((row) => declaring.includes(languageOf(snapshot.rows.paths[row]) ?? ""))) return true;
  const use = new RegExp(`(?:${MEMBER.source}|${IMPORT.source})${spelling}\\b`);
  let isFound = false;
  for await (const passages of snapshot.read(lines, { signal })) {
    eachLine(passages, (row, _, bytes) => {
      isFound ||= dialectOf(snapshot.rows.paths[row]) !== undefined && use.test(bytes.toString());
    });
    if (isFound) break;
  }
  return isFound;
}

async function isDefined(spelling: string, { corpus, protectionOf }: RewriteContext): Promise<boolean> {
  const rowsIn = async (snapshot: Snapshot) =>
    (await snapshot.words(keyOf(spelling), 0, corpus.scope)).find((word) => word.spelling === spelling)?.lines.rows;
  const outlines = await corpus.outlines(await rowsIn(corpus.snapshot));
  return (await rowsIn(outlines.snapshot))?.some((row) => protectionOf(row)[0] !== "vendored") ?? false;
}

/**
 * Why a spelling other than the typed one is not that name, if it is not. A variable is often called after a library's type or
 * member, as in `Path path`, `ObjectMapper objectMapper` or Go's `body := r.Body`.
 */
async function reasonToLeave(word: Word, old: string, context: RewriteContext): Promise<string | undefined> {
  const { spelling } = word;
  if (spelling === old) return undefined;
  if (!isSameName(spelling, old)) return `its parts are not those of ${old}`;
  if (isMagic(spelling)) return "the language gives it its meaning";
  const mayBeOfLibrary = isOnePart(spelling) || /^\p{Lu}.*\p{Ll}/u.test(spelling);
  if (mayBeOfLibrary && (await isFromLibrary(word, context)) && !(await isDefined(spelling, context)))
    return "the code takes it from elsewhere and does not define it";
  return undefined;
}

/** Checks all files for conflicts first, so that a rename is refused before any of its diff is shown. */
export async function renameSpecOf(change: Rename, context: RewriteContext): Promise<EditSpec> {
  const { pattern: old, replacement: renamed, except = [], everywhere = false, allowMerge = false } = change;
  const { corpus, scope, onNotice } = context;
  const stray = except.find((spelling) => keyOf(spelling) !== keyOfName(old));
  if (stray !== undefined) refuse(`--except takes a spelling of ${old}, and ${stray} is not one`);
  const [oldWords, newWords] = await Promise.all(
    lookupsOfRename(change).map(({ key, edits }) => corpus.snapshot.words(key, edits, scope)),
  );
  const spellings = new Map<string, string>();
  for (const word of oldWords.filter(({ spelling }) => !except.includes(spelling))) {
    const { spelling } = word;
    const reason = await reasonToLeave(word, old, context);
    if (reason) onNotice?.(`${spelling} is left as it is, since ${reason}`);
    else spellings.set(spelling, respell(spelling, old, renamed));
  }
  // The index lacks such a word where a file spells it in another encoding.
  if (/\P{ASCII}/u.test(old) && !old.includes(" ") && !except.includes(old))
    spellings.set(old, respell(old, old, renamed));
  const pattern = wholeWords([...spellings.keys()]);
  const spec: EditSpec = { kind: "spellings", pattern, spellings, everywhere, allowsMerge: allowMerge };

  const suspects = possibleConflicts([...oldWords, ...newWords], spellings, corpus.snapshot.rows.paths.length);
  const trial = { ...context, scope: masked(scope, suspects), onOmission: () => {} };
  const conflicts: Parameters<typeof refuseConflicts>[0][number][] = [];
  if (suspects.includes(1))
    for await (const plan of planCandidates(spec, trial, { checkSyntax: false }))
      if ("conflict" in plan) conflicts.push({ ...plan.conflict, path: context.pathOf(plan.row) });
  if (conflicts.length > 0) refuseConflicts(conflicts);

  const outcomes = [...spellings].filter(([from, to]) => from !== to).map(([, to]) => to);
  const taken = newWords.map(({ spelling }) => spelling).filter((spelling) => outcomes.includes(spelling));
  if (taken.length > 0 && !allowMerge)
    onNotice?.(`in use already: ${taken.join(", ")}; check that no two things come to share a name`);
  return spec;
}

/** The files and directories that are called by the old name. Imports of them may have changed, and they have not. */
export function pathsWithOldName(
  { pattern }: Rename,
  { corpus, scope, pathOf, protectionOf }: RewriteContext,
): LeftMatches[] {
  // A name has only word characters, none of which means anything to a regex.
  const namesake = new RegExp(`(?:^|/)_*${[...keyOfName(pattern)].join("[-_]?")}_*(?:/|(?:\\.[^/]*)?$)`, "iu");
  const paths = new Set<string>();
  for (const row of rowsOfScope(scope)) {
    const repository = Math.max(0, corpus.repositoryOf(row).lead.length - 1);
    const match = namesake.exec(pathOf(row).slice(repository));
    if (match && protectionOf(row)[0] === "edit") paths.add(pathOf(row).slice(0, repository + match.index) + match[0]);
  }
  return Array.from(paths, (path) => ({ path, reason: "filename", lines: [] }));
}
