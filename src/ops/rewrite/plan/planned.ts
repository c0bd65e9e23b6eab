// From a change and a corpus to the plans of all files, which need the corpus no more once they are made.

import { dirname, join } from "node:path";
import { pathFrom } from "../../../base/platform.ts";
import type { Pool } from "../../../base/pool/pool.ts";
import { pathInRepository } from "../../../corpus/rows.ts";
import type { Corpus } from "../../../model/corpus.ts";
import type { LazyRepositoryFilter } from "../../../model/repository-filter.ts";
import type { WorkPlace } from "../disk/history.ts";
import type { Change, RewriteOptions } from "../types.ts";
import type { FilePlan, NamedPlan, Planned } from "./plan.ts";
import { plansOf } from "./plans.ts";
import { prepare } from "./prepare.ts";
import { namesakesOf, refuseConflicts } from "./rename.ts";
import { omissionsIn, targetsOf } from "./scope.ts";

/** Without a work place nothing can be written, and the plans become a patch for each repository. */
export type Planning = (corpus: Corpus, place: WorkPlace | undefined, pool: Pool) => Promise<Planned>;

function descriptionOf(change: Change): string {
  if (change.mode === "rules") return `--rules ${change.path ?? ""}`.trimEnd();
  const { mode = "structural", pattern, replacement } = change;
  const words = [pattern, replacement].map((text) => (/^[\w-]+$/.test(text) ? text : `'${text}'`));
  return [...(mode === "structural" ? [] : [`--${mode}`]), ...words].join(" ");
}

/** Refuses a change that makes no sense, before any tree is indexed for it. */
export function checkedRewrite(
  change: Change,
  options: RewriteOptions,
): { filter: LazyRepositoryFilter; plan: Planning } {
  const { filter, recipeFor } = prepare(change, options);
  const plan: Planning = async (corpus, place, pool) => {
    const { prefix, snapshot } = corpus;
    const { paths } = snapshot.rows;
    const pathOf = (row: number): string => paths[row].slice(prefix.length);
    const nameOf = (row: number): string =>
      place ? pathFrom(place.root, join(corpus.root, paths[row])) : pathInRepository(corpus, row);
    async function* withNames(plans: AsyncIterable<FilePlan>): AsyncGenerator<NamedPlan> {
      for await (const plan of plans) {
        // The file has changed since the rename was checked.
        if ("conflict" in plan) refuseConflicts([{ ...plan.conflict, path: pathOf(plan.row) }]);
        yield {
          ...plan,
          path: pathOf(plan.row),
          name: nameOf(plan.row),
          repo: place ? undefined : corpus.repositoryOf(plan.row).name,
        };
      }
    }
    const targets = targetsOf(corpus, change, options, place && dirname(place.journals.path));
    const omissions = omissionsIn({ corpus, ...targets }, options.paths);
    const onOmission = (row: number, reason: string, line?: number): void =>
      void omissions.push({ path: pathOf(row), ...(line && { line }), reason });
    const search = { ...options, ...targets, corpus, pool, nameOf, pathOf, onOmission };
    const recipe = await recipeFor(search);
    return {
      description: descriptionOf(change),
      spellings: recipe.kind === "spellings" ? recipe.spellings : undefined,
      omissions,
      left: change.mode === "rename" ? namesakesOf(change, search) : [],
      plans: withNames(plansOf(recipe, search, options)),
    };
  };
  return { filter, plan };
}
