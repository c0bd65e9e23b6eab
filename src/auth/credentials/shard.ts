// `access/credentials.json` is `{ version: 1, storageId, people: [Person], tokens: [StoredToken], sessions: [StoredSession] }`.
// It reveals no secret. Refresh tokens are encrypted, and the other secrets are stored as hashes. As those secrets are 256
// random bits, a fast hash is enough, and the time of a look-up by hash tells nothing.
//
// Every sign-in rewrites the document, and every server then reads it again, so a cluster splits it into shards of the same
// form, `access/credentials-N.json`. All records of one identity lie in one shard, and so change atomically.
import { createHash } from "node:crypto";
import type { Installation } from "../../corpus/installation.ts";
import type { Documents } from "../../model/documents.ts";
import { JsonDocument } from "../json-document.ts";
import { isUncheckedAddress } from "../sign-in/issuers.ts";
import { confirmedAtOf, type Identity, identityOf, OWNER, type Person, personIdOf } from "./identity.ts";

/** Part of the stored format. */
const SHARDS_IN_CLUSTER = 64;
export const DAY_MS = 86_400_000;
/** How long a person's tokens keep working after the provider last confirmed the person. */
const UNCONFIRMED_DAYS = 30;

/** A person's token acts as that person. One made by `dowse token` has privileges of its own. */
export type TokenPrivileges =
  { readonly person: string } | { readonly isAdmin: boolean; readonly groups: readonly string[] };

export interface StoredToken {
  readonly id: string;
  readonly hash: string;
  readonly name: string;
  readonly powers: TokenPrivileges;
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

export interface StoredSession {
  readonly hash: string;
  /** The id of a person, of a token, or of the owner. */
  readonly of: string;
  readonly expiresAt: number;
  readonly atProvider?: ProviderSession;
}

export interface CredentialRecords {
  readonly people: readonly Person[];
  readonly tokens: readonly StoredToken[];
  readonly sessions: readonly StoredSession[];
}

const EMPTY: CredentialRecords = { people: [], tokens: [], sessions: [] };

const isLive = ({ expiresAt }: StoredToken | StoredSession): boolean => Date.now() < expiresAt;

export const personOf = ({ powers }: StoredToken): string | undefined =>
  "person" in powers ? powers.person : undefined;
export const identityIdOf = (token: StoredToken): string => personOf(token) ?? token.id;

export const withoutExpired = ({ people, tokens, sessions }: CredentialRecords): CredentialRecords => ({
  people,
  tokens: tokens.filter(isLive),
  sessions: sessions.filter(isLive),
});

/** A restored copy knows of no revocation or sign-out since it was made, so its tokens are held and its sessions dropped. */
export const asRestored = ({ people, tokens }: CredentialRecords): CredentialRecords => ({
  people,
  tokens: tokens.map((token) => ({ ...token, isHeld: true })),
  sessions: [],
});

/** Until when a person's tokens work, unless the provider confirms them again. */
export function tokensValidUntil(person: Person): number {
  if (isUncheckedAddress(person)) return person.signedInAt;
  return person.refusedAt ?? confirmedAtOf(person) + UNCONFIRMED_DAYS * DAY_MS;
}

/** Without what has expired, and without the people who have nothing left. */
function pruned(data: CredentialRecords): CredentialRecords {
  const { people, tokens, sessions } = withoutExpired(data);
  const needed = new Set([...tokens.map(personOf), ...sessions.map(({ of }) => of)]);
  return { people: people.filter((person) => needed.has(personIdOf(person))), tokens, sessions };
}

/** One version of a shard, indexed for look-ups. */
export class ShardSnapshot {
  readonly data: CredentialRecords;
  /** By their hashes. */
  readonly tokens: ReadonlyMap<string, StoredToken>;
  readonly sessions: ReadonlyMap<string, StoredSession>;
  /** By their ids. */
  readonly people: ReadonlyMap<string, Person>;
  readonly #tokensById: ReadonlyMap<string, StoredToken>;

  constructor(data: CredentialRecords) {
    this.data = data;
    this.tokens = new Map(data.tokens.map((token) => [token.hash, token]));
    this.sessions = new Map(data.sessions.map((session) => [session.hash, session]));
    this.people = new Map(data.people.map((person) => [personIdOf(person), person]));
    this.#tokensById = new Map(data.tokens.map((token) => [token.id, token]));
  }

  personOf(token: StoredToken): Person | undefined {
    return this.people.get(identityIdOf(token));
  }

  /** Undefined if the token has expired or is held, or the provider no longer confirms its person. */
  identityOfToken(token: StoredToken): Identity | undefined {
    if (!isLive(token) || token.isHeld) return undefined;
    if (!("person" in token.powers)) return { id: token.id, name: token.name, ...token.powers };
    const person = this.personOf(token);
    return person && Date.now() < tokensValidUntil(person) ? identityOf(person) : undefined;
  }

  /** `isDirect` is false if an API token started the session. */
  identityOfSession(hash: string): { identity: Identity; isDirect: boolean } | undefined {
    const session = this.sessions.get(hash);
    if (!session || !isLive(session)) return undefined;
    const [person, token] = [this.people.get(session.of), this.#tokensById.get(session.of)];
    if (person && isUncheckedAddress(person)) return undefined;
    const identity =
      session.of === OWNER.id ? OWNER : person ? identityOf(person) : token && this.identityOfToken(token);
    return identity && { identity, isDirect: !token };
  }
}

export class CredentialShard {
  /** As of the last `read`. */
  last = new ShardSnapshot(EMPTY);
  readonly document: JsonDocument<CredentialRecords>;

  constructor(documents: Documents, name: string) {
    this.document = new JsonDocument(documents, name, EMPTY, asRestored);
  }

  async read(): Promise<ShardSnapshot> {
    const data = await this.document.read();
    if (data !== this.last.data) this.last = new ShardSnapshot(data);
    return this.last;
  }

  async update(change: (data: CredentialRecords) => Partial<CredentialRecords>): Promise<void> {
    await this.document.update((data) => pruned({ ...data, ...change(pruned(data)) }));
  }
}

export function shardsOf({ documents, cluster }: Installation): CredentialShard[] {
  if (!cluster) return [new CredentialShard(documents, "credentials")];
  return Array.from({ length: SHARDS_IN_CLUSTER }, (_, i) => new CredentialShard(documents, `credentials-${i}`));
}

export const shardFor = (shards: readonly CredentialShard[], identityId: string): CredentialShard =>
  shards[createHash("sha256").update(identityId).digest()[0] % shards.length];
