// `access/credentials.json` is `{ version: 1, storageId, people: [Person], tokens: [Token], sessions: [Session] }`. It gives no
// secret away. Refresh tokens are encrypted. Every other is 256 random bits, of which a fast hash tells nothing, and which the
// time of a look-up by that hash does not reveal.
//
// Every sign-in rewrites it, and every server then reads it again. So a cluster has it in parts of the same form,
// `access/credentials-N.json`. All that belongs to one holder lies in one part, and so changes at once.
import { createHash } from "node:crypto";
import type { Installation } from "../../corpus/installation.ts";
import type { Documents } from "../../model/documents.ts";
import { isUncheckedAddress } from "../sign-in/issuers.ts";
import { Stored } from "../stored.ts";
import { confirmedAtOf, type Holder, holderOf, idOf, OWNER, type Person } from "./holder.ts";

/** Part of the stored format. */
const PARTS_IN_CLUSTER = 64;
export const DAY_MS = 86_400_000;
/** While the provider cannot be asked again, its last word on somebody is good for this long. */
const VOUCHED_DAYS = 30;

/** A person's token acts as that person. One made by `dowse token` has powers of its own. */
export type Powers = { readonly person: string } | { readonly isAdmin: boolean; readonly groups: readonly string[] };

export interface Token {
  readonly id: string;
  readonly hash: string;
  readonly name: string;
  readonly powers: Powers;
  readonly createdAt: number;
  readonly expiresAt: number;
  /** It came back with a backup, and may have been revoked since. It is refused until an administrator releases it. */
  readonly isHeld?: true;
}

/** The provider's side of a sign-in, by which its logout finds the session. */
export interface ProviderSession {
  readonly sid?: string;
  /** The ID token's `iat`: seconds, by the provider's clock. */
  readonly issuedAt: number;
}

export interface Session {
  readonly hash: string;
  /** The id of a person, of a token, or of the owner. */
  readonly of: string;
  readonly expiresAt: number;
  readonly atProvider?: ProviderSession;
}

export interface Data {
  readonly people: readonly Person[];
  readonly tokens: readonly Token[];
  readonly sessions: readonly Session[];
}

const EMPTY: Data = { people: [], tokens: [], sessions: [] };

const isLive = ({ expiresAt }: Token | Session): boolean => Date.now() < expiresAt;

export const personOf = ({ powers }: Token): string | undefined => ("person" in powers ? powers.person : undefined);
export const holderIdOf = (token: Token): string => personOf(token) ?? token.id;

export const withoutExpired = ({ people, tokens, sessions }: Data): Data => ({
  people,
  tokens: tokens.filter(isLive),
  sessions: sessions.filter(isLive),
});

/** What a copy can be trusted with: it knows of no revocation or sign-out since it was made. */
export const held = ({ people, tokens }: Data): Data => ({
  people,
  tokens: tokens.map((token) => ({ ...token, isHeld: true })),
  sessions: [],
});

/** Until when a person's tokens work, unless the provider confirms them again. */
export function vouchedUntil(person: Person): number {
  if (isUncheckedAddress(person)) return person.signedInAt;
  return person.refusedAt ?? confirmedAtOf(person) + VOUCHED_DAYS * DAY_MS;
}

/** Without what has expired, and without the people who have nothing left. */
function pruned(data: Data): Data {
  const { people, tokens, sessions } = withoutExpired(data);
  const needed = new Set([...tokens.map(personOf), ...sessions.map(({ of }) => of)]);
  return { people: people.filter((person) => needed.has(idOf(person))), tokens, sessions };
}

/** A part as it was at one moment. */
export class Tables {
  readonly data: Data;
  /** By their hashes. */
  readonly tokens: ReadonlyMap<string, Token>;
  readonly sessions: ReadonlyMap<string, Session>;
  /** By their ids. */
  readonly people: ReadonlyMap<string, Person>;
  readonly #tokensById: ReadonlyMap<string, Token>;

  constructor(data: Data) {
    this.data = data;
    this.tokens = new Map(data.tokens.map((token) => [token.hash, token]));
    this.sessions = new Map(data.sessions.map((session) => [session.hash, session]));
    this.people = new Map(data.people.map((person) => [idOf(person), person]));
    this.#tokensById = new Map(data.tokens.map((token) => [token.id, token]));
  }

  personOf(token: Token): Person | undefined {
    return this.people.get(holderIdOf(token));
  }

  /** Undefined if it has expired or is held, or the provider no longer vouches for its person. */
  holderOfToken(token: Token): Holder | undefined {
    if (!isLive(token) || token.isHeld) return undefined;
    if (!("person" in token.powers)) return { id: token.id, name: token.name, ...token.powers };
    const person = this.personOf(token);
    return person && Date.now() < vouchedUntil(person) ? holderOf(person) : undefined;
  }

  /** `isDirect`: not by way of an API token. */
  holderOfSession(hash: string): { holder: Holder; isDirect: boolean } | undefined {
    const session = this.sessions.get(hash);
    if (!session || !isLive(session)) return undefined;
    const [person, token] = [this.people.get(session.of), this.#tokensById.get(session.of)];
    if (person && isUncheckedAddress(person)) return undefined;
    const holder = session.of === OWNER.id ? OWNER : person ? holderOf(person) : token && this.holderOfToken(token);
    return holder && { holder, isDirect: !token };
  }
}

export class Part {
  /** As of the last `read`. */
  last = new Tables(EMPTY);
  readonly #stored: Stored<Data>;

  constructor(documents: Documents, name: string) {
    this.#stored = new Stored(documents, name, EMPTY, held);
  }

  async read(): Promise<Tables> {
    const data = await this.#stored.read();
    if (data !== this.last.data) this.last = new Tables(data);
    return this.last;
  }

  noteStorageId(): Promise<void> {
    return this.#stored.noteStorageId();
  }

  async update(change: (data: Data) => Partial<Data>): Promise<void> {
    await this.#stored.update((data) => pruned({ ...data, ...change(pruned(data)) }));
  }
}

export function partsOf({ documents, cluster }: Installation): Part[] {
  if (!cluster) return [new Part(documents, "credentials")];
  return Array.from({ length: PARTS_IN_CLUSTER }, (_, number) => new Part(documents, `credentials-${number}`));
}

export const partFor = (parts: readonly Part[], holderId: string): Part =>
  parts[createHash("sha256").update(holderId).digest()[0] % parts.length];
