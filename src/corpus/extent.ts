// A view of a cluster holds the rows of only some repositories. These counts include the others, which are `elsewhere`.

import type { Corpus } from "../model/corpus.ts";
import type { NamedRepository, NamedRows } from "../model/repositories.ts";
import type { Scope } from "../model/store.ts";
import { isWithin } from "../text/paths.ts";
import { countIn } from "./scopes.ts";

/** On its default branch, which `scope` has. */
export const filesOf = (repository: Pick<NamedRepository, "start" | "end" | "elsewhere">, scope: Scope): number =>
  repository.elsewhere?.defaultRows ?? countIn(scope, repository);

/** Of all repositories and branches. */
export const rowCountOf = ({ everyRef, repositories }: NamedRows): number =>
  repositories.reduce((sum, { elsewhere }) => sum + (elsewhere?.rows ?? 0), countIn(everyRef));

/** Whether a view leaves out the rows of any repository, or of any below a path. */
export const isElsewhere = ({ named }: Pick<Corpus, "named">, below = ""): boolean =>
  named?.repositories.some(({ name, elsewhere }) => elsewhere && isWithin(name, below)) ?? false;
