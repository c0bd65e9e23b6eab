// `access/bindings.json` is `{ version: 1, bindings: [Binding] }`. A name belongs to the first repository that a rule reached
// by it. It stays so when the rule or the repository goes, since either may come back, until `dowse access rebind` frees it.
import type { Documents } from "../../model/documents.ts";
import { Stored } from "../stored.ts";
import type { Repository, Roster } from "./roster.ts";
import type { Grantee, Rules } from "./rules.ts";

export interface Binding {
  /** In lower case. */
  readonly name: string;
  readonly id: string;
  /** Those who were given it by this name while it had the name. Only they follow it through a rename. */
  readonly to: readonly Grantee[];
}

export type StoredBindings = Stored<{ bindings: readonly Binding[] }>;

export const bindingsIn = (documents: Documents): StoredBindings =>
  new Stored(documents, "bindings", { bindings: [] as readonly Binding[] });

export const byName = (bindings: readonly Binding[]): Map<string, Binding> =>
  new Map(bindings.map((binding) => [binding.name, binding]));

/** Adds what the rules reach now. Gives the same list if that is nothing new. */
export function bind(known: readonly Binding[], { rules }: Rules, roster: Roster): readonly Binding[] {
  const bindings = byName(known);
  let hasGrown = false;
  function add({ id, name }: Repository, grantees: readonly Grantee[]): void {
    const before = bindings.get(name.toLowerCase());
    if (before && before.id !== id) return;
    const to = [...new Set([...(before?.to ?? []), ...grantees])];
    if (to.length === before?.to.length) return;
    bindings.set(name.toLowerCase(), { name: name.toLowerCase(), id, to });
    hasGrown = true;
  }
  for (const { to, repositories } of rules) {
    for (const { text, matches } of repositories) {
      const holder = roster.named(text);
      if (matches) for (const repository of roster.matching(text, matches)) add(repository, []);
      else if (holder) add(holder, to);
    }
  }
  return hasGrown ? [...bindings.values()] : known;
}
