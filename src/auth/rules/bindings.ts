// `access/bindings.json` is `{ version: 1, bindings: [Binding] }`. A name belongs to the first repository that a rule reached
// by it. It stays so when the rule or the repository goes, since either may come back, until `dowse access rebind` frees it.
import type { RepositoryDescription, RepositoryRecord } from "../../corpus/repositories/catalog.ts";
import type { Documents } from "../../model/documents.ts";
import { nearestName } from "../../text/edit-distance.ts";
import { JsonDocument } from "../json-document.ts";
import type { AccessRules, Grantee } from "./rules.ts";

export type CatalogEntry = Pick<RepositoryDescription, "id" | "name" | "isPublic"> &
  Pick<RepositoryRecord, "isUnreachable">;

const organizationOf = (name: string): string => name.split("/", 1)[0].toLowerCase();

/** The catalog, indexed so that a line of the rules needs no pass over all repositories. Names are case-insensitive. */
export class CatalogSnapshot {
  readonly all: readonly CatalogEntry[];
  readonly #byName = new Map<string, CatalogEntry>();
  readonly #byId = new Map<string, CatalogEntry>();
  readonly #byOrganization = new Map<string, CatalogEntry[]>();

  constructor(all: readonly CatalogEntry[]) {
    this.all = all;
    for (const repository of all) {
      const organization = organizationOf(repository.name);
      const members = this.#byOrganization.get(organization) ?? [];
      members.push(repository);
      this.#byOrganization.set(organization, members);
      this.#byName.set(repository.name.toLowerCase(), repository);
      this.#byId.set(repository.id, repository);
    }
  }

  named(name: string): CatalogEntry | undefined {
    return this.#byName.get(name.toLowerCase());
  }

  withId(id: string): CatalogEntry | undefined {
    return this.#byId.get(id);
  }

  matching(pattern: string, matches: (name: string) => boolean): CatalogEntry[] {
    return this.#near(pattern).filter(({ name }) => matches(name));
  }

  nearestTo(name: string): string | undefined {
    const names = this.#near(name).map((repository) => repository.name.toLowerCase());
    return nearestName(name.toLowerCase(), names);
  }

  /** The repositories of the organization that `text` starts with, or all if there is no such organization. */
  #near(text: string): readonly CatalogEntry[] {
    return this.#byOrganization.get(organizationOf(text)) ?? this.all;
  }
}

export interface Binding {
  /** In lower case. */
  readonly name: string;
  readonly id: string;
  /** Who was granted the repository by this name while it had the name. Only they keep access after a rename. */
  readonly to: readonly Grantee[];
}

export type StoredBindings = JsonDocument<{ bindings: readonly Binding[] }>;

export const bindingsIn = (documents: Documents): StoredBindings =>
  new JsonDocument(documents, "bindings", { bindings: [] as readonly Binding[] });

export const byName = (bindings: readonly Binding[]): Map<string, Binding> =>
  new Map(bindings.map((binding) => [binding.name, binding]));

/** Binds the names that the rules match now. Returns `known` itself if there is nothing new. */
export function bind(known: readonly Binding[], { rules }: AccessRules, catalog: CatalogSnapshot): readonly Binding[] {
  const bindings = byName(known);
  let hasGrown = false;
  function add({ id, name }: CatalogEntry, grantees: readonly Grantee[]): void {
    const before = bindings.get(name.toLowerCase());
    if (before && before.id !== id) return;
    const to = [...new Set([...(before?.to ?? []), ...grantees])];
    if (to.length === before?.to.length) return;
    bindings.set(name.toLowerCase(), { name: name.toLowerCase(), id, to });
    hasGrown = true;
  }
  for (const { to, repositories } of rules) {
    for (const { text, matches } of repositories) {
      const current = catalog.named(text);
      if (matches) for (const repository of catalog.matching(text, matches)) add(repository, []);
      else if (current) add(current, to);
    }
  }
  return hasGrown ? [...bindings.values()] : known;
}
