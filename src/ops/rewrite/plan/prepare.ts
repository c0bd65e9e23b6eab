// Where planning starts: validates a change, and turns it and a corpus into a `RewritePlan`.

import { dirname, join } from "node:path";
import { DowseError } from "../../../base/errors.ts";
import { pathFrom } from "../../../base/platform.ts";
import type { Pool } from "../../../base/pool/pool.ts";
import { pathInRepository } from "../../../corpus/rows.ts";
import type { Corpus } from "../../../model/corpus.ts";
import type { Pattern } from "../../../model/pattern.ts";
import { allOf, anyOf, type LazyRepositoryFilter, type RepositoryFilter } from "../../../model/repository-filter.ts";
import { checkQuestion } from "../../../syntax/structural/compile/compile.ts";
import { loadRules } from "../../../syntax/structural/compile/rule-file.ts";
import { repositoriesForMatch } from "../../match/find.ts";
import { checkedFilters, repositoriesWhere } from "../../scoping.ts";
import type { JournaledTree } from "../disk/history.ts";
import type { EditSpec } from "../edits/editor.ts";
import { checkedReplacement, wholeWords } from "../edits/regex-editor.ts";
import type { Change, RewriteOptions } from "../types.ts";
import { lookupOfPattern, planCandidates } from "./candidates.ts";
import { checkName, lookupsOfRename, pathsWithOldName, type Rename, refuseConflicts, renameSpecOf } from "./rename.ts";
import { filtersOf, omissionsIn, targetsOf } from "./scope.ts";
import type { FilePlan, FilePlanWithPath, RewritePlan } from "./types.ts";

const refuse = (problem: string): never => {
  throw new DowseError("bad-argument", problem);
};

function specOf(change: Exclude<Change, Rename>, lang: string | undefined): EditSpec {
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

/** The repositories in which a change can match. */
function repositoriesFor(change: Rename | EditSpec, filters: string): LazyRepositoryFilter {
  const narrowed = (filter: RepositoryFilter): RepositoryFilter => allOf(repositoriesWhere(filters), filter);
  // The pattern finds the old name where a file has it in another encoding.
  if ("mode" in change)
    return () => narrowed(anyOf(...lookupsOfRename(change), lookupOfPattern(wholeWords([change.pattern]))));
  if (change.kind !== "structure") return () => narrowed(lookupOfPattern(change.pattern));
  return async (languages) => narrowed(await repositoriesForMatch(change.question, filters, languages()));
}

/** Validates a change. A rename stays as it is, since its spec depends on the spellings that the corpus has. */
function checkChange(change: Change, lang: string | undefined): Rename | EditSpec {
  if (change.mode === "rename") {
    for (const name of [change.pattern, change.replacement]) checkName(name);
    return change;
  }
  if (Object.entries(change).some(([key, value]) => value === true && (key === "everywhere" || key === "allowMerge")))
    refuse("everywhere and allowMerge go only with the mode rename");
  return specOf(change, lang);
}

/** Without a `tree` nothing can be written, and the plans become a patch for each repository. */
type Planner = (corpus: Corpus, tree: JournaledTree | undefined, pool: Pool) => Promise<RewritePlan>;

function descriptionOf(change: Change): string {
  if (change.mode === "rules") return `--rules ${change.path ?? ""}`.trimEnd();
  const { mode = "structural", pattern, replacement } = change;
  const words = [pattern, replacement].map((text) => (/^[\w-]+$/.test(text) ? text : `'${text}'`));
  return [...(mode === "structural" ? [] : [`--${mode}`]), ...words].join(" ");
}

/** Validates a change at once, so that no tree is indexed for an invalid one, and returns how to plan it. */
export function prepareRewrite(
  change: Change,
  options: RewriteOptions,
): { filter: LazyRepositoryFilter; plan: Planner } {
  if (change.mode !== "rules" && (typeof change.pattern !== "string" || typeof change.replacement !== "string"))
    refuse("a change needs a pattern and a replacement, both strings");
  const filters = filtersOf(change, options);
  for (const text of [options.where, filters]) if (text?.trim()) checkedFilters(text);
  const checked = checkChange(change, options.lang);
  const plan: Planner = async (corpus, tree, pool) => {
    const { paths } = corpus.snapshot.rows;
    const pathOf = (row: number): string => paths[row].slice(corpus.prefix.length);
    const nameOf = (row: number): string =>
      tree ? pathFrom(tree.root, join(corpus.root, paths[row])) : pathInRepository(corpus, row);
    async function* withNames(plans: AsyncIterable<FilePlan>): AsyncGenerator<FilePlanWithPath> {
      for await (const plan of plans) {
        const [path, name] = [pathOf(plan.row), nameOf(plan.row)];
        // The file has changed since the rename was checked.
        if ("conflict" in plan) refuseConflicts([{ ...plan.conflict, path }]);
        yield { ...plan, path, name, repo: tree ? undefined : corpus.repositoryOf(plan.row).name };
      }
    }
    const targets = targetsOf(corpus, change, options, tree && dirname(tree.journals.path));
    const omissions = omissionsIn(corpus, targets.scope, options.paths);
    const onOmission = (row: number, reason: string, line?: number): void =>
      void omissions.push({ path: pathOf(row), ...(line && { line }), reason });
    const context = { ...options, ...targets, corpus, pool, nameOf, pathOf, onOmission };
    const spec = "mode" in checked ? await renameSpecOf(checked, context) : checked;
    return {
      description: descriptionOf(change),
      spellings: spec.kind === "spellings" ? spec.spellings : undefined,
      omissions,
      left: change.mode === "rename" ? pathsWithOldName(change, context) : [],
      plans: withNames(planCandidates(spec, context, options)),
    };
  };
  return { filter: repositoriesFor(checked, filters), plan };
}
