// From what a user asked to a recipe.
import { DowseError } from "../../model/errors.ts";
import type { Pattern } from "../../model/pattern.ts";
import { LONG_WORD_BYTES } from "../../model/plan.ts";
import type { Remedy } from "../../model/remedy.ts";
import type { Scope } from "../../model/store.ts";
import type { CallOptions, View } from "../../model/view.ts";
import { checkedFilters } from "../../search/structural/where.ts";
import { checkQuestion } from "../../syntax/structural/compile.ts";
import { loadRules } from "../../syntax/structural/rules.ts";
import { codePoints, isWordChar, keyOf } from "../../text/words.ts";
import type { Recipe } from "../edits/recipe.ts";
import { isSameName, respell } from "../edits/respell.ts";
import { checkedReplacement } from "../edits/text-editors.ts";
import type { Change, RewriteOptions } from "../types.ts";
import { filtersOf } from "./scope.ts";

type Rename = Extract<Change, { mode: "rename" }>;

/** Gives the recipe once a view is at hand. */
export type Preparation = (view: View, scope: Scope) => Recipe | Promise<Recipe>;

const refuse = (problem: string, remedy?: Remedy): never => {
  throw new DowseError("bad-argument", problem, { remedy });
};

const wholeWords = (sources: string[]): Pattern => ({ sources, fixedStrings: true, boundary: "word", crlf: true });

function checkName(name: string): void {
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

async function renameRecipe(change: Rename, view: View, scope: Scope, { onNotice }: CallOptions): Promise<Recipe> {
  const { pattern: old, replacement: renamed, except = [] } = change;
  const spellingsOf = async (name: string): Promise<string[]> =>
    (await view.snapshot.words(keyOf(name.replaceAll(" ", "")), 0, scope)).map(({ spelling }) => spelling);
  const found = await spellingsOf(old);
  const stray = except.find((spelling) => keyOf(spelling) !== keyOf(old.replaceAll(" ", "")));
  if (stray !== undefined) refuse(`--except takes a spelling of ${old}, and ${stray} is not one`);
  const spellings = new Map<string, string>();
  for (const spelling of found.filter((other) => !except.includes(other))) {
    if (isSameName(spelling, old)) spellings.set(spelling, respell(spelling, old, renamed));
    else onNotice?.(`${spelling} is left as it is, since its parts are not those of ${old}`);
  }
  const outcomes = [...spellings].filter(([from, to]) => from !== to).map(([, to]) => to);
  const taken = (await spellingsOf(renamed)).filter((spelling) => outcomes.includes(spelling));
  if (taken.length > 0)
    onNotice?.(`in use already: ${taken.join(", ")}; check that no two things come to share a name`);
  // Of two that start at one place, the first is matched.
  const sources = [...spellings.keys()].sort((a, b) => b.length - a.length);
  return { kind: "spellings", pattern: wholeWords(sources), spellings };
}

export function fixedRecipe(change: Exclude<Change, Rename>, lang: string | undefined): Recipe {
  if (change.mode === "rules") {
    const rules = loadRules(change.rules, change.path ?? "rules").filter(({ fix }) => fix);
    if (rules.length === 0) refuse("none of the rules has a `fix`; `dowse match --rules` shows what they find");
    return { kind: "structure", question: { rules } };
  }
  const { mode, pattern: source, replacement } = change;
  if (mode === undefined || mode === "structural") {
    const question = { pattern: source, replacement, lang };
    checkQuestion(question);
    return { kind: "structure", question };
  }
  if (source === "") refuse("the pattern is empty, which would match everywhere");
  if (mode === "word") return { kind: "regex", pattern: wholeWords([source]), replacement: [replacement] };
  if (change.mode !== "regex")
    return refuse(`there is no mode named ${mode}; use structural, regex, word, rename or rules`);
  const { ignoreCase, multiline } = change;
  const pattern: Pattern = { sources: [source], crlf: true, multiline, case: ignoreCase ? "insensitive" : "sensitive" };
  return { kind: "regex", pattern, replacement: checkedReplacement(replacement, pattern) };
}

/** Refuses what makes no sense, before any tree is indexed for it. */
export function prepare(change: Change, options: RewriteOptions): Preparation {
  if (change.mode !== "rules" && (typeof change.pattern !== "string" || typeof change.replacement !== "string"))
    refuse("a change needs a pattern and a replacement, both strings");
  for (const filters of [options.where, filtersOf(change, options)]) if (filters?.trim()) checkedFilters(filters);
  if (change.mode !== "rename") {
    const recipe = fixedRecipe(change, options.lang);
    return () => recipe;
  }
  for (const name of [change.pattern, change.replacement]) checkName(name);
  return (view, scope) => renameRecipe(change, view, scope, options);
}
