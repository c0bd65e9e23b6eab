// Evaluates the access rules: which repositories each user and group may read.
import { type Grant, mayRead, type Readable } from "../principal.ts";
import { isOpenIssuer } from "../sign-in/issuers.ts";
import type { CatalogSnapshot } from "./bindings.ts";
import { type Binding, byName } from "./bindings.ts";
import {
  type AccessRule,
  type AccessRules,
  type Grantee,
  granteesOf,
  PUBLIC,
  type RepositorySelector,
  type RuleSubject,
} from "./rules.ts";

/** Each "did you mean" may take a pass over all names. */
const MAX_SUGGESTIONS = 20;

export const EVERYTHING: Grant = { everything: true, directories: true, ids: {}, publicHosts: [] };
const NOTHING: Grant = { everything: false, directories: false, ids: {}, publicHosts: [] };

/** A line of the rules that is valid, but does not give what it seems to. */
export interface RuleWarning {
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
