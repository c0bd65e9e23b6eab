import { type Grant, mayRead, type Readable } from "../principal.ts";
import { isOpenIssuer } from "../sign-in/issuers.ts";
import { type Binding, byName } from "./bindings.ts";
import type { Roster } from "./roster.ts";
import { type Asker, type Grantee, granteesOf, PUBLIC, type Rule, type Rules, type Selector } from "./rules.ts";

/** Each may take a pass over all names. */
const MOST_SUGGESTIONS = 20;

export const EVERYTHING: Grant = { everything: true, directories: true, ids: {}, publicHosts: [] };
const NOTHING: Grant = { everything: false, directories: false, ids: {}, publicHosts: [] };

/** A line of the rules that is valid, but does not give what it seems to. */
export interface Remark {
  readonly line: number;
  readonly text: string;
}

const reused = (name: string): string =>
  `${name} is now another repository than the one that rules gave by that name; \`dowse access rebind ${name}\` passes them on to it`;

/** The rules, held against the repositories as they are named now and as they were. */
export class Policy {
  readonly remarks: Remark[] = [];
  readonly publicGrant: Grant;
  readonly roster: Roster;
  readonly #rules: Rules;
  readonly #bindings: Map<string, Binding>;
  /** The users and groups that the rules speak of. */
  readonly #named: ReadonlySet<Grantee>;
  readonly #ids = new Map<Grantee, Set<string>>();
  readonly #grants = new Map<string, Grant>();

  /** The bindings have all that the rules reach. */
  constructor(rules: Rules, roster: Roster, bindings: readonly Binding[]) {
    this.#rules = rules;
    this.roster = roster;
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

  /** Where anybody can get an account, signing in proves nothing. So `public` is only for those whom the rules name. */
  isStranger(asker: Asker): boolean {
    if (!asker.person || !isOpenIssuer(asker.person.issuer)) return false;
    return !granteesOf(asker).some((grantee) => this.#named.has(grantee));
  }

  /** The same object for the same grantees. */
  grantOf(asker: Asker): Grant {
    if (this.isStranger(asker)) return NOTHING;
    const grantees = granteesOf(asker);
    const key = JSON.stringify(grantees);
    const grant = this.#grants.get(key) ?? this.#newGrant(new Set(grantees));
    this.#grants.set(key, grant);
    return grant;
  }

  /** Besides the administrators. */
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

  /** A pattern speaks of a place, so it takes in what is made or moved there, and lets go of what is moved away. */
  #applyPattern({ to }: Rule, { text, line }: Selector, matches: (name: string) => boolean): void {
    const matched = this.roster.matching(text, matches);
    if (matched.length === 0) this.remarks.push({ line, text: `${text} matches no repository` });
    for (const { id, name } of matched) {
      if (this.#bindings.get(name.toLowerCase())?.id === id) this.#give(to, id);
      else this.remarks.push({ line, text: reused(name) });
    }
  }

  #applyName({ to }: Rule, { text, line }: Selector): void {
    const [binding, holder] = [this.#bindings.get(text.toLowerCase()), this.roster.named(text)];
    const remark = (text: string) => this.remarks.push({ line, text });
    if (binding) {
      const bound = new Set(binding.to);
      this.#give(
        to.filter((grantee) => bound.has(grantee)),
        binding.id,
      );
      if (holder?.id === binding.id) return;
    }
    const renamed = binding && this.roster.withId(binding.id);
    if (renamed)
      remark(
        `${text} is now named ${renamed.name}; those who had it keep it, but to give it to others write that name`,
      );
    if (holder) remark(reused(text));
    if (renamed || holder) return;
    const nearest = this.remarks.length < MOST_SUGGESTIONS && this.roster.nearestTo(text);
    remark(`no repository is named ${text}${nearest ? `; did you mean ${nearest}?` : ""}`);
  }

  #give(grantees: readonly Grantee[], id: string): void {
    for (const grantee of grantees) this.#ids.set(grantee, (this.#ids.get(grantee) ?? new Set<string>()).add(id));
  }
}
