/** Who somebody is, in the provider's words. */
export interface Profile {
  readonly issuer: string;
  readonly subject: string;
  readonly name: string;
  /** Only one that the provider vouches for. */
  readonly email?: string;
  /** All that the provider gave, vouched for or not, the latest first. They find the person, and give no access. */
  readonly addresses?: readonly string[];
  readonly groups: readonly string[];
}

/** What lets a server ask the provider about somebody again. */
export interface Renewal {
  /** The refresh token, encrypted with a key that is not stored. */
  readonly sealed: string;
  /** Set if the provider said when it ends, as Keycloak does of one that is tied to its own session. */
  readonly expiresAt?: number;
  /** When to ask next. */
  readonly dueAt: number;
  /** Set while a server asks. No other may, as a provider can take a second use of one refresh token for theft. */
  readonly lease?: { readonly id: string; readonly until: number };
  /** Set while asking brings no confirmation, and no refusal either. */
  readonly isFailing?: boolean;
}

/** Somebody who has signed in with the provider, as it described them last. */
export interface Person extends Profile {
  /** In milliseconds since 1970, as are all stored times. */
  readonly signedInAt: number;
  /** When the provider last confirmed them since, and when it refused to. */
  readonly confirmedAt?: number;
  readonly refusedAt?: number;
  readonly renewal?: Renewal;
}

export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
export const confirmedAtOf = ({ confirmedAt, signedInAt }: Person): number => confirmedAt ?? signedInAt;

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
export const idOf = ({ issuer, subject }: Pick<Profile, "issuer" | "subject">): string => `${issuer}#${subject}`;

export function holderOf(person: Person): Holder {
  return { id: idOf(person), name: person.name, isAdmin: false, groups: person.groups, person };
}

/** Folds ASCII only: in lower case the Kelvin sign is a k, and one address would pass for another. */
export const foldAddress = (email: string): string => email.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** As rules and commands call them. */
const userOf = ({ email, subject }: Profile): string => email ?? `sub:${subject}`;

/** For lists, where a subject alone would tell nobody who it is. */
export function labelOf(profile: Profile): string {
  const untrusted = profile.email ? undefined : profile.addresses?.[0];
  return userOf(profile) + (untrusted ? ` (${untrusted}, not verified)` : "");
}

/** Everybody for whom the provider gave this address, or this `sub:ID`. Those whom rules call so come last. */
export function peopleCalled(people: readonly Person[], user: string): Person[] {
  const wanted = user.trim();
  if (wanted.startsWith("sub:")) return people.filter(({ subject }) => wanted === `sub:${subject}`);
  // Where no addresses were stored, the name may be one.
  const isCalled = ({ email, name, addresses = [email ?? name] }: Person): boolean =>
    addresses.some((address) => address.toLowerCase() === wanted.toLowerCase());
  const rank = ({ email }: Person): number => Number(email === foldAddress(wanted));
  return people.filter(isCalled).sort((a, b) => rank(a) - rank(b));
}
