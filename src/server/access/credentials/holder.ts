/** Somebody who has signed in with the provider, as it described them last. */
export interface Person {
  readonly issuer: string;
  readonly subject: string;
  readonly name: string;
  /** Only one that the provider has verified. */
  readonly email?: string;
  readonly groups: readonly string[];
  /** In milliseconds since 1970, as are all stored times. */
  readonly signedInAt: number;
}

/** Whom a request's credentials stand for. The rules then say what that one may read. */
export interface Holder {
  readonly id: string;
  readonly name: string;
  /** An administrator, whatever the rules say. */
  readonly isAdmin: boolean;
  readonly groups: readonly string[];
  readonly person?: Person;
}

/** Whoever has DOWSE_TOKEN, or the printed link. */
export const OWNER: Holder = { id: "owner", name: "owner", isAdmin: true, groups: [] };

/** Only issuer and subject together are stable: a name or an address may pass to somebody else. */
export const idOf = ({ issuer, subject }: Person): string => `${issuer}#${subject}`;

export function holderOf(person: Person): Holder {
  return { id: idOf(person), name: person.name, isAdmin: false, groups: person.groups, person };
}

/** Folds ASCII only: in lower case the Kelvin sign is a k, and one address would pass for another. */
export const foldAddress = (email: string): string => email.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** As rules and commands call them. */
export const userOf = ({ email, subject }: Person): string => email ?? `sub:${subject}`;

export const peopleCalled = (people: readonly Person[], user: string): Person[] =>
  people.filter(({ email, subject }) =>
    user.startsWith("sub:") ? user === `sub:${subject}` : email === foldAddress(user),
  );
