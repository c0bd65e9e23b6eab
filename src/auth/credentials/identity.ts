// The people and tokens that a request can be authenticated as.
/** A user, as the identity provider describes them. */
export interface Profile {
  readonly issuer: string;
  readonly subject: string;
  readonly name: string;
  /** Set only if the provider has verified it. */
  readonly email?: string;
  /**
   * Every address that the provider gave, verified or not, the latest first. Commands find the person by them; they give
   * no access.
   */
  readonly addresses?: readonly string[];
  readonly groups: readonly string[];
}

/** What a server needs to check with the provider that a user still exists, and which groups they have. */
export interface Renewal {
  /** The refresh token, encrypted with a key that is not stored. */
  readonly sealed: string;
  /** Set if the provider said when it ends, as Keycloak does of one that is tied to its own session. */
  readonly expiresAt?: number;
  /** When to ask next. */
  readonly dueAt: number;
  /** Set while one server uses the refresh token. No other may, as a provider can take a second use for theft. */
  readonly lease?: { readonly id: string; readonly until: number };
  /** Set while the provider's answers neither confirm nor refuse the user, as during an outage. */
  readonly isFailing?: boolean;
}

/** Somebody who has signed in with the provider, as it described them last. */
export interface Person extends Profile {
  /** In milliseconds since 1970, as are all stored times. */
  readonly signedInAt: number;
  /** When a renewal last confirmed the user, and when one was refused. */
  readonly confirmedAt?: number;
  readonly refusedAt?: number;
  readonly renewal?: Renewal;
}

export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
export const confirmedAtOf = ({ confirmedAt, signedInAt }: Person): number => confirmedAt ?? signedInAt;

/**
 * Whom a request is authenticated as: a person, a token with privileges of its own, or the owner. The rules say what it
 * may read.
 */
export interface Identity {
  readonly id: string;
  readonly name: string;
  /** An administrator, whatever the rules say. */
  readonly isAdmin: boolean;
  readonly groups: readonly string[];
  readonly person?: Person;
}

/** Whoever has DOWSE_TOKEN, or the printed link. */
export const OWNER: Identity = { id: "owner", name: "owner", isAdmin: true, groups: [] };

/** Only issuer and subject together are stable: a name or an address may pass to somebody else. */
export const personIdOf = ({ issuer, subject }: Pick<Profile, "issuer" | "subject">): string => `${issuer}#${subject}`;

export function identityOf(person: Person): Identity {
  return { id: personIdOf(person), name: person.name, isAdmin: false, groups: person.groups, person };
}

/** Folds ASCII only: in lower case the Kelvin sign is a k, and one address would pass for another. */
export const foldAddress = (email: string): string => email.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** The user's name in rules and commands. */
const userOf = ({ email, subject }: Profile): string => email ?? `sub:${subject}`;

/** For lists, where a subject alone would tell nobody who it is. */
export function labelOf(profile: Profile): string {
  const untrusted = profile.email ? undefined : profile.addresses?.[0];
  return userOf(profile) + (untrusted ? ` (${untrusted}, not verified)` : "");
}

/** The people who have this address or this `sub:ID`. Those for whom it is the verified address come last. */
export function findPeople(people: readonly Person[], user: string): Person[] {
  const wanted = user.trim();
  if (wanted.startsWith("sub:")) return people.filter(({ subject }) => wanted === `sub:${subject}`);
  // An old record has no `addresses`, and its name may be an address.
  const isCalled = ({ email, name, addresses = [email ?? name] }: Person): boolean =>
    addresses.some((address) => address.toLowerCase() === wanted.toLowerCase());
  const rank = ({ email }: Person): number => Number(email === foldAddress(wanted));
  return people.filter(isCalled).sort((a, b) => rank(a) - rank(b));
}
