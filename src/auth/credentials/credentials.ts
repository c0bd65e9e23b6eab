import { createHmac, randomBytes } from "node:crypto";
import { badArgument } from "../../base/errors.ts";
import type { Installation } from "../../corpus/installation.ts";
import type { NewToken, NewTokenReply, TokenInfo } from "../api-types.ts";
import { type Identity, OWNER, type Person, personIdOf } from "./identity.ts";
import {
  asRestored,
  type CredentialRecords,
  type CredentialShard,
  DAY_MS,
  identityIdOf,
  type ProviderSession,
  personOf,
  type ShardSnapshot,
  type StoredSession,
  type StoredToken,
  shardFor,
  shardsOf,
  type TokenPrivileges,
  tokensValidUntil,
  withoutExpired,
} from "./shard.ts";

const TOKEN_PREFIX = "dowse_";
const DEFAULT_DAYS = 90;
const MAX_DAYS = 366;
/** These limits are per identity. */
const MAX_TOKENS = 100;
const MAX_SESSIONS = 100;
const MAX_ADDRESSES = 20;

export const newSecret = (): string => randomBytes(32).toString("base64url");
export const looksLikeApiToken = (secret: string): boolean => secret.startsWith(TOKEN_PREFIX);

const hashOf = (secret: string, key = ""): string => createHmac("sha256", key).update(secret).digest("base64url");

const isoTime = (time: number): string => new Date(time).toISOString();

/** `person` is the token's user. While the provider keeps confirming them, the token lasts until its own expiry. */
export function tokenInfoOf(
  { id, name, createdAt, expiresAt, isHeld }: StoredToken,
  person: Person | undefined,
): TokenInfo {
  const isRenewed = !person || (person.renewal && !person.renewal.expiresAt && !person.renewal.isFailing);
  const endsAt = isRenewed ? expiresAt : Math.min(expiresAt, tokensValidUntil(person));
  const renewableUntil = endsAt + DAY_MS < expiresAt ? isoTime(expiresAt) : undefined;
  return { id, name, createdAt: isoTime(createdAt), expiresAt: isoTime(endsAt), renewableUntil, isHeld };
}

/** Keeps the addresses that the provider gave earlier, as an administrator may know the person by those. */
export function withEarlierAddresses(person: Person, earlier: Person | undefined): Person {
  if (!earlier) return person;
  const addresses = new Set([person, earlier].flatMap(({ email, addresses }) => addresses ?? email ?? []));
  return { ...person, addresses: [...addresses].slice(0, MAX_ADDRESSES) };
}

/** Whose sessions a logout at the provider ends. It names a person, one of the provider's sessions, or both. */
export interface Logout extends ProviderSession {
  readonly person?: string;
}

export interface TokenLookup {
  readonly token: StoredToken;
  readonly person: Person | undefined;
  /** Undefined while the token is expired, held or paused. */
  readonly identity: Identity | undefined;
}

function checkNewToken({ name, days = DEFAULT_DAYS }: NewToken): number {
  if (typeof name !== "string" || !/^\P{C}{1,100}$/u.test(name) || !name.trim()) {
    throw badArgument("a token needs a name of 1 to 100 printable characters, such as ci");
  }
  if (Number.isInteger(days) && days >= 1 && days <= MAX_DAYS) return days;
  throw badArgument(`a token lasts a whole number of days from 1 to ${MAX_DAYS}`);
}

/** API tokens and browsers' sessions. Every call sees what other processes have written. */
export class Credentials {
  readonly #shards: readonly CredentialShard[];

  constructor(installation: Installation) {
    this.#shards = shardsOf(installation);
  }

  /** Records in each shard where it is stored, so that a restored copy of it can be recognised later. */
  async noteStorageIds(): Promise<void> {
    await Promise.all(this.#shards.map((shard) => shard.document.noteStorageId()));
  }

  /** All credentials that have not expired, the oldest first. */
  async all(): Promise<CredentialRecords> {
    const shards = (await Promise.all(this.#shards.map((shard) => shard.read()))).map(({ data }) =>
      withoutExpired(data),
    );
    return {
      people: shards.flatMap(({ people }) => people).sort((a, b) => a.signedInAt - b.signedInAt),
      tokens: shards.flatMap(({ tokens }) => tokens).sort((a, b) => a.createdAt - b.createdAt),
      sessions: shards.flatMap(({ sessions }) => sessions),
    };
  }

  async tokensOf(person: string): Promise<StoredToken[]> {
    const { data } = await shardFor(this.#shards, person).read();
    return withoutExpired(data).tokens.filter((token) => personOf(token) === person);
  }

  async person(id: string): Promise<Person | undefined> {
    return (await shardFor(this.#shards, id).read()).people.get(id);
  }

  /** `change` must be idempotent: after a conflict or a lost reply it is called again, possibly with its own result. */
  updatePerson(id: string, change: (person: Person) => { person: Person; endsSessions?: boolean } | undefined) {
    return shardFor(this.#shards, id).update(({ people, sessions }) => {
      const at = people.findIndex((person) => personIdOf(person) === id);
      const changed = at < 0 ? undefined : change(people[at]);
      if (!changed) return {};
      return {
        people: people.with(at, changed.person),
        sessions: changed.endsSessions ? sessions.filter(({ of }) => of !== id) : sessions,
      };
    });
  }

  async findToken(secret: string): Promise<TokenLookup | undefined> {
    if (!looksLikeApiToken(secret)) return undefined;
    const hash = hashOf(secret);
    const snapshot = (await this.#find(({ tokens }) => tokens.has(hash)))?.snapshot;
    const token = snapshot?.tokens.get(hash);
    return token && { token, person: snapshot?.personOf(token), identity: snapshot?.identityOfToken(token) };
  }

  async createToken(request: NewToken, powers: TokenPrivileges): Promise<NewTokenReply> {
    const [days, secret, createdAt] = [checkNewToken(request), TOKEN_PREFIX + newSecret(), Date.now()];
    const [id, expiresAt] = [randomBytes(6).toString("hex"), createdAt + days * DAY_MS];
    const token: StoredToken = { id, hash: hashOf(secret), name: request.name.trim(), powers, createdAt, expiresAt };
    await shardFor(this.#shards, identityIdOf(token)).update(({ tokens }) => {
      const others = tokens.filter((other) => other.id !== id);
      if (others.filter((other) => identityIdOf(other) === identityIdOf(token)).length >= MAX_TOKENS) {
        throw badArgument(`you have ${MAX_TOKENS} tokens, which is the most; revoke one`);
      }
      return { tokens: [...others, token] };
    });
    return { ...tokenInfoOf(token, "person" in powers ? await this.person(powers.person) : undefined), token: secret };
  }

  revokeToken(token: StoredToken): Promise<void> {
    return shardFor(this.#shards, identityIdOf(token)).update(({ tokens }) => ({
      tokens: tokens.filter(({ id }) => id !== token.id),
    }));
  }

  /** Treats what is stored as a restored backup. */
  async holdAll(): Promise<void> {
    await Promise.all(this.#shards.map((shard) => shard.update(asRestored)));
  }

  async release(released: readonly StoredToken[]): Promise<void> {
    const ids = new Set(released.map(({ id }) => id));
    for (const shard of new Set(released.map((token) => shardFor(this.#shards, identityIdOf(token))))) {
      await shard.update(({ tokens }) => ({
        tokens: tokens.map((token) => (ids.has(token.id) ? { ...token, isHeld: undefined } : token)),
      }));
    }
  }

  /** Revokes a person's tokens and ends their sessions. */
  revokePerson(id: string): Promise<void> {
    return shardFor(this.#shards, id).update(({ tokens, sessions }) => ({
      tokens: tokens.filter((token) => personOf(token) !== id),
      sessions: sessions.filter(({ of }) => of !== id),
    }));
  }

  /** A session is valid only in the `realm` that it was started in. `isDirect` is false if an API token started it. */
  async findSession(secret: string, realm: string): Promise<{ identity: Identity; isDirect: boolean } | undefined> {
    const hash = hashOf(secret, realm);
    return (await this.#find(({ sessions }) => sessions.has(hash)))?.snapshot.identityOfSession(hash);
  }

  /**
   * `who` is a person, a token, or undefined for the owner. A person's record is replaced, so their other sessions and
   * tokens get the new groups too.
   */
  async startSession(
    who: Person | StoredToken | undefined,
    realm: string,
    seconds: number,
    atProvider?: ProviderSession,
  ): Promise<string> {
    const secret = newSecret();
    const [person, token] = who && "hash" in who ? [undefined, who] : [who, undefined];
    const of = person ? personIdOf(person) : (token?.id ?? OWNER.id);
    const started = { hash: hashOf(secret, realm), of, expiresAt: Date.now() + 1000 * seconds, atProvider };
    const withPerson = (people: readonly Person[], person: Person): Person[] => {
      const earlier = people.find((other) => personIdOf(other) === of);
      const latest = { ...withEarlierAddresses(person, earlier), renewal: person.renewal ?? earlier?.renewal };
      return [...people.filter((other) => other !== earlier), latest];
    };
    await shardFor(this.#shards, token ? identityIdOf(token) : of).update(({ people, sessions }) => ({
      people: person ? withPerson(people, person) : people,
      sessions: [
        ...sessions.filter((session) => session.of !== of),
        ...sessions.filter((session) => session.of === of && session.hash !== started.hash).slice(1 - MAX_SESSIONS),
        started,
      ],
    }));
    return secret;
  }

  async endSession(secret: string, realm: string): Promise<void> {
    const hash = hashOf(secret, realm);
    const found = await this.#find(({ sessions }) => sessions.has(hash));
    await found?.shard.update(({ sessions }) => ({ sessions: sessions.filter((session) => session.hash !== hash) }));
  }

  /**
   * Ends the sessions that began before the logout, so that its token is no use against later ones. A logout may be a mere
   * sign-out, so API tokens stay, and the provider is asked about the person before their next use.
   */
  async logOut({ person, sid, issuedAt }: Logout): Promise<void> {
    const isEnded = ({ of, atProvider }: StoredSession): boolean =>
      (atProvider?.issuedAt ?? 0) <= issuedAt &&
      (person ? of === person && (!sid || (atProvider?.sid ?? sid) === sid) : atProvider?.sid === sid);
    const shard = person
      ? shardFor(this.#shards, person)
      : (await this.#find(({ data }) => data.sessions.some(isEnded)))?.shard;
    await shard?.update(({ people, sessions }) => {
      const id = person ?? sessions.find(isEnded)?.of;
      return {
        people: people.map((one) =>
          personIdOf(one) === id && one.renewal ? { ...one, renewal: { ...one.renewal, dueAt: 0 } } : one,
        ),
        sessions: sessions.filter((session) => !isEnded(session)),
      };
    });
  }

  /** A hash never moves between shards, so if a cached shard has it only that one is read again. Otherwise all are. */
  async #find(
    has: (snapshot: ShardSnapshot) => boolean,
  ): Promise<{ shard: CredentialShard; snapshot: ShardSnapshot } | undefined> {
    const known = this.#shards.find(({ last }) => has(last));
    const read = async (shard: CredentialShard) => ({ shard, snapshot: await shard.read() });
    return (await Promise.all((known ? [known] : this.#shards).map(read))).find(({ snapshot }) => has(snapshot));
  }
}
