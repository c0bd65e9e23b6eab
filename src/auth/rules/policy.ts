// The access rules, and their evaluation: which repositories each user and group may read.

import type { RepositoryDescription, RepositoryRecord } from "../../corpus/repositories/catalog.ts";
import type { Documents } from "../../model/documents.ts";
import { nearestName } from "../../text/edit-distance.ts";
import { comparePaths } from "../../text/paths.ts";
import type { Profile } from "../credentials/identity.ts";
import { JsonDocument } from "../json-document.ts";
import { type Grant, mayRead, type Readable } from "../principal.ts";
import { isOpenIssuer } from "../sign-in/issuers.ts";

/** `user:ADDRESS`, `user:*@DOMAIN`, `user:sub:ID`, `group:NAME` or `public`. */
export type Grantee = string;

export const PUBLIC: Grantee = "public";
export const userGrantee = (user: string): Grantee => `user:${user}`;
export const groupGrantee = (group: string): Grantee => `group:${group}`;

/** A repository's name, or a pattern for names, as a rule has it. */
export interface RepositorySelector {
  readonly text: string;
  readonly line: number;
  /** Only a pattern has it. */
  readonly matches?: (name: string) => boolean;
}

export interface AccessRule {
  readonly to: readonly Grantee[];
  readonly repositories: readonly RepositorySelector[];
  readonly directories: boolean;
}

export interface AccessRules {
  readonly admins: readonly Grantee[];
  readonly publicHosts: readonly string[];
  /** The `public` list is one of these rules. */
  readonly rules: readonly AccessRule[];
}

export const NO_RULES: AccessRules = { admins: [], publicHosts: [], rules: [] };

/** The attributes of a user or token that rules can match. */
interface RuleSubject {
  readonly groups: readonly string[];
  readonly person?: Profile;
}

/** Every grantee that matches a subject. */
function granteesOf({ groups, person }: RuleSubject): Grantee[] {
  const users = person ? [`sub:${person.subject}`] : [];
  // An address such as `sub:x@acme.example` must not pass for a subject.
  if (person?.email?.includes("@") && !person.email.startsWith("sub:")) {
    users.push(person.email, `*${person.email.slice(person.email.lastIndexOf("@"))}`);
  }
  return [PUBLIC, ...users.map(userGrantee), ...groups.map(groupGrantee)];
}

// `access/bindings.json` is `{ version: 1, bindings: [Binding] }`. A name belongs to the first repository that a rule reached
// by it. It stays so when the rule or the repository goes, since either may come back, until `dowse access rebind` frees it.

export type CatalogEntry = Pick<RepositoryDescription, "id" | "name" | "isPublic"> &
  Pick<RepositoryRecord, "isUnreachable">;

const organizationOf = (name: string): string => name.split("/", 1)[0].toLowerCase();

/** The catalog, indexed so that a line of the rules needs no pass over all repositories. Names are case-insensitive. */
export class CatalogSnapshot {
  /** In the order of their names. */
  readonly all: readonly CatalogEntry[];
  readonly #byName = new Map<string, CatalogEntry>();
  readonly #byId = new Map<string, CatalogEntry>();
  readonly #byOrganization = new Map<string, CatalogEntry[]>();

  constructor(catalog: readonly CatalogEntry[]) {
    this.all = catalog.toSorted((a, b) => comparePaths(a.name, b.name));
    for (const repository of this.all) {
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

/** Each "did you mean" may take a pass over all names. */
const MAX_SUGGESTIONS = 20;

export const EVERYTHING: Grant = { everything: true, directories: true, ids: {}, publicHosts: [] };
const NOTHING: Grant = { everything: false, directories: false, ids: {}, publicHosts: [] };

/** A line of the rules that is valid, but does not give what it seems to. */
interface RuleWarning {
  readonly line: number;
  readonly text: string;
}

const reused = (name: string): string =>
  `${name} is now another repository than the one that rules gave by that name; \`dowse access rebind ${name}\` passes them on to it`;

/** The rules applied to the catalog and to the bindings of earlier names. */
export class Policy {
  readonly warnings: RuleWarning[] = [];
  readonly publicGrant: Grant;
  readonly catalog: CatalogSnapshot;
  readonly #rules: AccessRules;
  readonly #bindings: Map<string, Binding>;
  /** The users and groups that the rules speak of. */
  readonly #named: ReadonlySet<Grantee>;
  readonly #ids = new Map<Grantee, Set<string>>();
  readonly #grants = new Map<string, Grant>();

  /** `bindings` must already cover every name that the rules match: see `bind`. */
  constructor(rules: AccessRules, catalog: CatalogSnapshot, bindings: readonly Binding[]) {
    this.#rules = rules;
    this.catalog = catalog;
    this.#bindings = byName(bindings);
    this.#named = new Set([...rules.admins, ...rules.rules.flatMap(({ to }) => to)].filter((to) => to !== PUBLIC));
    for (const rule of rules.rules) {
      for (const selector of rule.repositories) {
        if (selector.matches) this.#applyPattern(rule, selector, selector.matches);
        else this.#applyName(rule, selector);
      }
    }
    this.publicGrant = this.grantOf({ groups: [] });
  }

  /**
   * With a provider where anybody can register, signing in proves nothing, so even `public` is only for users whom a rule
   * names.
   */
  isOutsider(subject: RuleSubject): boolean {
    if (!subject.person || !isOpenIssuer(subject.person.issuer)) return false;
    return !granteesOf(subject).some((grantee) => this.#named.has(grantee));
  }

  /** The same object for the same grantees. */
  grantOf(subject: RuleSubject): Grant {
    if (this.isOutsider(subject)) return NOTHING;
    const grantees = granteesOf(subject);
    const key = JSON.stringify(grantees);
    const grant = this.#grants.get(key) ?? this.#newGrant(new Set(grantees));
    this.#grants.set(key, grant);
    return grant;
  }

  /** Who may read a repository, besides the administrators. */
  readersOf(repository: Readable): Grantee[] {
    if (mayRead(this.publicGrant, repository)) return [PUBLIC];
    return [...this.#ids].flatMap(([grantee, ids]) => (ids.has(repository.id) ? [grantee] : []));
  }

  #newGrant(grantees: ReadonlySet<Grantee>): Grant {
    const { admins, rules, publicHosts } = this.#rules;
    if (admins.some((admin) => grantees.has(admin))) return EVERYTHING;
    const ids = [...grantees].flatMap((grantee) => [...(this.#ids.get(grantee) ?? [])]);
    return {
      everything: false,
      directories: rules.some(({ to, directories }) => directories && to.some((grantee) => grantees.has(grantee))),
      ids: Object.fromEntries(ids.map((id) => [id, true])),
      publicHosts,
    };
  }

  /**
   * A pattern follows names, not repositories: it covers what is created under or renamed to a matching name, and not
   * what is renamed away.
   */
  #applyPattern({ to }: AccessRule, { text, line }: RepositorySelector, matches: (name: string) => boolean): void {
    const matched = this.catalog.matching(text, matches);
    if (matched.length === 0) this.warnings.push({ line, text: `${text} matches no repository` });
    for (const { id, name } of matched) {
      if (this.#bindings.get(name.toLowerCase())?.id === id) this.#give(to, id);
      else this.warnings.push({ line, text: reused(name) });
    }
  }

  #applyName({ to }: AccessRule, { text, line }: RepositorySelector): void {
    const [binding, current] = [this.#bindings.get(text.toLowerCase()), this.catalog.named(text)];
    const warn = (text: string) => this.warnings.push({ line, text });
    if (binding) {
      const bound = new Set(binding.to);
      const keeping = to.filter((grantee) => bound.has(grantee));
      this.#give(keeping, binding.id);
      if (current?.id === binding.id) return;
    }
    const renamed = binding && this.catalog.withId(binding.id);
    if (renamed)
      warn(`${text} is now named ${renamed.name}; those who had it keep it, but to give it to others write that name`);
    if (current) warn(reused(text));
    if (renamed || current) return;
    const nearest = this.warnings.length < MAX_SUGGESTIONS && this.catalog.nearestTo(text);
    warn(`no repository is named ${text}${nearest ? `; did you mean ${nearest}?` : ""}`);
  }

  #give(grantees: readonly Grantee[], id: string): void {
    for (const grantee of grantees) this.#ids.set(grantee, (this.#ids.get(grantee) ?? new Set<string>()).add(id));
  }
}
