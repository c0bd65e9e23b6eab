// Holds what the entries yield now against what was known.
import { DowseError } from "../../model/errors.ts";
import { comparePaths } from "../../text/paths.ts";
import type { Described, Known } from "./catalog.ts";

export interface Reconciled {
  /** By id. */
  readonly catalog: Map<string, Known>;
  /** Those that an entry yields, and that have their name. */
  readonly reachable: readonly Described[];
  /** Those whose name another has. */
  readonly refused: readonly { readonly name: string; readonly reason: string }[];
}

/** Names become directories in what is printed, so one may not lie below another either. */
class Names {
  readonly #taken = new Set<string>();
  readonly #organizations = new Set<string>();

  take(name: string): boolean {
    const parts = name.toLowerCase().split("/");
    const leads = parts.map((_, i) => parts.slice(0, i + 1).join("/"));
    const whole = leads.pop() as string;
    if (this.#organizations.has(whole) || [whole, ...leads].some((lead) => this.#taken.has(lead))) return false;
    this.#taken.add(whole);
    for (const lead of leads) this.#organizations.add(lead);
    return true;
  }
}

/**
 * `yields` has the repositories of each entry that was asked, and `listed` the keys of all entries. One that a former entry
 * yielded, or that its entry no longer does, becomes unreachable, and gives way if its name is wanted.
 */
export function reconcile(
  known: readonly Known[],
  yields: ReadonlyMap<string, readonly Described[]>,
  listed: ReadonlySet<string>,
): Reconciled {
  const before = new Map(known.map((repository) => [repository.id, repository]));
  const isAsked = ({ entry }: Known): boolean => yields.has(entry) || !listed.has(entry);
  const catalog = new Map(known.filter((one) => !isAsked(one) && !one.isUnreachable).map((one) => [one.id, one]));
  const names = new Names();
  for (const { name } of catalog.values()) names.take(name);
  const [reachable, refused]: [Described[], { name: string; reason: string }[]] = [[], []];
  const keepsName = ({ id, name }: Described): number => Number(before.get(id)?.name === name);
  for (const repository of [...yields.values()].flat().sort((a, b) => keepsName(b) - keepsName(a))) {
    const { id, name, location } = repository;
    // Two entries may yield one repository, as a group and its subgroup do.
    if (catalog.has(id)) continue;
    if (names.take(name)) {
      catalog.set(id, { refs: before.get(id)?.refs, syncedAt: before.get(id)?.syncedAt, ...repository });
      reachable.push(repository);
    } else {
      refused.push({
        name,
        reason: `the name ${name} is taken, or lies above or below one that is; give ${location} another \`name\``,
      });
    }
  }
  for (const repository of known.filter(({ id }) => !catalog.has(id))) {
    let { name } = repository;
    for (let count = 1; !names.take(name); count++) name = `unreachable~${count}/${repository.name}`;
    const problem = listed.has(repository.entry)
      ? "its source no longer lists it"
      : "its entry is no longer in the list";
    catalog.set(repository.id, { ...repository, name, isUnreachable: true, problem });
  }
  return { catalog, reachable: reachable.sort((a, b) => comparePaths(a.name, b.name)), refused };
}

/** The repositories with this name, in any case, or below it. */
export function named<T extends Pick<Described, "name">>(repositories: Iterable<T>, name: string): T[] {
  const wanted = `${name.toLowerCase().replace(/\/$/, "")}/`;
  return [...repositories].filter((repository) => `${repository.name.toLowerCase()}/`.startsWith(wanted));
}

export const unknownRepository = (name: string): DowseError =>
  new DowseError("not-found", `no repository is named ${name}; \`dowse repo list\` shows their names`);
