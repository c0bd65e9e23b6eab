import type { Installation } from "../../corpus/installation.ts";
import { confirmedAtOf, idOf, type Person } from "./holder.ts";
import { type Data, holderIdOf, partFor, partsOf, type Session, type Token } from "./part.ts";

function merged<Item extends Token | Session>(
  own: readonly Item[],
  given: readonly Item[],
  copied: ReadonlySet<string>,
): Item[] {
  const [ownHashes, givenHashes] = [own, given].map((items) => new Set(items.map(({ hash }) => hash)));
  return [
    ...own.filter(({ hash }) => givenHashes.has(hash) || !copied.has(hash)),
    ...given.filter(({ hash }) => !ownHashes.has(hash) && !copied.has(hash)),
  ];
}

/** Each as the provider described them last. */
function latest(people: readonly Person[]): Person[] {
  const heardAt = (person: Person): number => person.refusedAt ?? confirmedAtOf(person);
  const sorted = people.toSorted((a, b) => heardAt(a) - heardAt(b));
  return [...new Map(sorted.map((person) => [idOf(person), person])).values()];
}

/**
 * Adds another installation's credentials. Of those whose hashes were `copied` before, what either side has revoked since
 * is gone.
 */
export async function adoptCredentials(target: Installation, given: Data, copied: ReadonlySet<string>): Promise<void> {
  const parts = partsOf(target);
  const holderIds = new Map(given.tokens.map((token) => [token.id, holderIdOf(token)]));
  const ids = [...given.people.map(idOf), ...holderIds.keys(), ...given.sessions.map(({ of }) => of)];
  const homes = new Map(ids.map((id) => [id, partFor(parts, holderIds.get(id) ?? id)]));
  for (const part of parts) {
    const people = given.people.filter((person) => homes.get(idOf(person)) === part);
    const tokens = given.tokens.filter(({ id }) => homes.get(id) === part);
    const sessions = given.sessions.filter(({ of }) => homes.get(of) === part);
    await part.update((own) => ({
      people: latest([...people, ...own.people]),
      tokens: merged(own.tokens, tokens, copied),
      sessions: merged(own.sessions, sessions, copied),
    }));
  }
}
