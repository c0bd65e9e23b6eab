// Replaces the spellings of a name in code and comments, and reports the matches that it leaves, such as those in
// strings.
import type { Pattern } from "../../../model/pattern.ts";
import { compileMatcher } from "../../../regex/matcher.ts";
import { languagesReserving } from "../../../syntax/roles/reserved-words.ts";
import { languageOfScript, rolesOf, UnknownRolesError } from "../../../syntax/roles/roles.ts";
import { hasHyphensInNames, type WordRole } from "../../../syntax/roles/rules.ts";
import type { ByteRange } from "../../../syntax/structural/types.ts";
import { type Edit, type Editor, type EditorResult, FileRefusal, type RenameConflict, toByteString } from "./edit.ts";
import { matchesOf, wholeWords } from "./regex-editor.ts";

export interface RenameSpec {
  /** Finds the old spellings. */
  readonly pattern: Pattern;
  /** What each old spelling becomes. */
  readonly spellings: ReadonlyMap<string, string>;
  /** Strings, data and prose change too. */
  readonly everywhere: boolean;
  readonly allowsMerge: boolean;
}

/** In a language whose names have no hyphens, one would be a subtraction. */
export const withoutHyphens = (name: string): string => name.replaceAll("-", "_");

const isQuote = (byte: number | undefined): boolean => byte === 0x22 || byte === 0x27;

/** Whether a word names something, as a variable or a key does, and is not just a word of a sentence. */
const isName = (text: Buffer, { start, end }: ByteRange, role: WordRole): boolean =>
  role === "code" || role === "data" || (role === "string" && isQuote(text[start - 1]) && isQuote(text[end]));

/** `outcomes` has what each name of a file is called afterwards. */
function conflictOf(outcomes: ReadonlyMap<string, string>): RenameConflict | undefined {
  const firstTo = new Map<string, string>();
  for (const [name, outcome] of outcomes) {
    const other = firstTo.get(outcome);
    firstTo.set(outcome, name);
    if (other === undefined) continue;
    if (name !== outcome && other !== outcome)
      return { isMerge: true, reason: `${other} and ${name} would both become ${outcome}` };
    return {
      isMerge: true,
      reason: `${name === outcome ? other : name} would become ${outcome}, which it has already`,
    };
  }
  return undefined;
}

export function renameEditor({ spellings, everywhere, allowsMerge }: RenameSpec): Editor {
  const newSpellings = [...spellings.values()].flatMap((name) => [name, withoutHyphens(name)]);
  const reserving = new Map(newSpellings.map((name) => [name, languagesReserving(name)]));
  // The new spellings are looked for too, as a file may have them already.
  const matcher = compileMatcher(wholeWords([...spellings.keys(), ...newSpellings]));
  const changes = (role: WordRole): boolean =>
    role === "code" || role === "comment" || (everywhere && role !== "syntax");

  return async (text, path) => {
    const language = languageOfScript(path, text);
    const words = matchesOf(text, matcher);
    const roles = await rolesOf(language, text, words).catch((error: unknown) => {
      throw error instanceof UnknownRolesError
        ? new FileRefusal(`its code cannot be told from its strings: ${error.message}`)
        : error;
    });
    const edits: Edit[] = [];
    const left: NonNullable<EditorResult["left"]>[number][] = [];
    const outcomes = new Map<string, string>();
    let conflict: RenameConflict | undefined;
    for (const [i, word] of words.entries()) {
      const [role, spelling] = [roles[i], text.toString("utf8", word.start, word.end)];
      if (role === "none") continue;
      let outcome = spellings.get(spelling) ?? spelling;
      if (outcome !== spelling && role === "code" && !hasHyphensInNames(language)) outcome = withoutHyphens(outcome);
      if (changes(role) && isName(text, word, role)) outcomes.set(spelling, outcome);
      if (outcome === spelling) continue;
      if (changes(role)) edits.push({ ...word, text: toByteString(outcome), causes: [spelling] });
      else left.push({ start: word.start, reason: role as Exclude<typeof role, "code" | "comment"> });
      if (role === "code" && reserving.get(outcome)?.includes(language ?? ""))
        conflict ??= { isMerge: false, reason: `${spelling} would become ${outcome}, which ${language} reserves` };
    }
    return { edits, skipped: [], left, conflict: conflict ?? (allowsMerge ? undefined : conflictOf(outcomes)) };
  };
}
