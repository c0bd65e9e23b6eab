import { createHmac, randomBytes } from "node:crypto";
import { DowseError } from "../../base/errors.ts";
import type { Installation } from "../../corpus/installation.ts";
import type { NewToken, NewTokenReply, TokenInfo } from "../api-types.ts";
import { type Holder, idOf, OWNER, type Person } from "./holder.ts";
import {
  DAY_MS,
  type Data,
  held,
  holderIdOf,
  type Part,
  type Powers,
  type ProviderSession,
  partFor,
  partsOf,
  personOf,
  type Session,
  type Tables,
  type Token,
  vouchedUntil,
  withoutExpired,
} from "./part.ts";

const TOKEN_PREFIX = "dowse_";
const DEFAULT_DAYS = 90;
const MOST_DAYS = 366;
/** Of one holder. */
const MOST_TOKENS = 100;
const MOST_SESSIONS = 100;
const MOST_ADDRESSES = 20;

export const newSecret = (): string => randomBytes(32).toString("base64url");
export const looksLikeApiToken = (secret: string): boolean => secret.startsWith(TOKEN_PREFIX);

const hashOf = (secret: string, key = ""): string => createHmac("sha256", key).update(secret).digest("base64url");

const isoTime = (time: number): string => new Date(time).toISOString();

/** `person` is its user. While the provider keeps confirming them, it lasts as long as it was made to. */
export function infoOf({ id, name, createdAt, expiresAt, isHeld }: Token, person: Person | undefined): TokenInfo {
  const isRenewed = !person || (person.renewal && !person.renewal.expiresAt && !person.renewal.isFailing);
  const endsAt = isRenewed ? expiresAt : Math.min(expiresAt, vouchedUntil(person));
  const renewableUntil = endsAt + DAY_MS < expiresAt ? isoTime(expiresAt) : undefined;
  return { id, name, createdAt: isoTime(createdAt), expiresAt: isoTime(endsAt), renewableUntil, isHeld };
}

/** Keeps the addresses that the provider gave earlier, as an administrator may know the person by those. */
export function withEarlierAddresses(person: Person, earlier: Person | undefined): Person {
  if (!earlier) return person;
  const addresses = new Set([person, earlier].flatMap(({ email, addresses }) => addresses ?? email ?? []));
  return { ...person, addresses: [...addresses].slice(0, MOST_ADDRESSES) };
}

/** Whose sessions a logout at the provider ends. It names a person, one of the provider's sessions, or both. */
export interface Logout extends ProviderSession {
  readonly person?: string;
}

export interface FoundToken {
  readonly token: Token;
  readonly person: Person | undefined;
  /** None while the token is refused. */
  readonly holder: Holder | undefined;
}

function checkNewToken({ name, days = DEFAULT_DAYS }: NewToken): number {
  if (typeof name !== "string" || !/^\P{C}{1,100}$/u.test(name) || !name.trim()) {
    throw new DowseError("bad-argument", "a token needs a name of 1 to 100 printable characters, such as ci");
  }
  if (Number.isInteger(days) && days >= 1 && days <= MOST_DAYS) return days;
  throw new DowseError("bad-argument", `a token lasts a whole number of days from 1 to ${MOST_DAYS}`);
}

/** API tokens and browsers' sessions. Every call sees what other processes have written. */
export class Credentials {
  readonly #parts: readonly Part[];

  constructor(installation: Installation) {
    this.#parts = partsOf(installation);
  }

  /** From then on, copies of what is stored are known as such. */
  async noteStorageIds(): Promise<void> {
    await Promise.all(this.#parts.map((part) => part.noteStorageId()));
  }

  /** What has not expired, the oldest first. */
  async all(): Promise<Data> {
    const parts = (await Promise.all(this.#parts.map((part) => part.read()))).map(({ data }) => withoutExpired(data));
    return {
      people: parts.flatMap(({ people }) => people).sort((a, b) => a.signedInAt - b.signedInAt),
      tokens: parts.flatMap(({ tokens }) => tokens).sort((a, b) => a.createdAt - b.createdAt),
      sessions: parts.flatMap(({ sessions }) => sessions),
    };
  }

  async tokensOf(person: string): Promise<Token[]> {
    const { data } = await partFor(this.#parts, person).read();
    return withoutExpired(data).tokens.filter((token) => personOf(token) === person);
  }

  async person(id: string): Promise<Person | undefined> {
    return (await partFor(this.#parts, id).read()).people.get(id);
  }

  /** `change` may be asked again, even about what it has made itself. */
  updatePerson(id: string, change: (person: Person) => { person: Person; endsSessions?: boolean } | undefined) {
    return partFor(this.#parts, id).update(({ people, sessions }) => {
      const at = people.findIndex((person) => idOf(person) === id);
      const changed = at < 0 ? undefined : change(people[at]);
      if (!changed) return {};
      return {
        people: people.with(at, changed.person),
        sessions: changed.endsSessions ? sessions.filter(({ of }) => of !== id) : sessions,
      };
    });
  }

  async findToken(secret: string): Promise<FoundToken | undefined> {
    if (!looksLikeApiToken(secret)) return undefined;
    const hash = hashOf(secret);
    const tables = (await this.#find(({ tokens }) => tokens.has(hash)))?.tables;
    const token = tables?.tokens.get(hash);
    return token && { token, person: tables?.personOf(token), holder: tables?.holderOfToken(token) };
  }

  async createToken(request: NewToken, powers: Powers): Promise<NewTokenReply> {
    const [days, secret, createdAt] = [checkNewToken(request), TOKEN_PREFIX + newSecret(), Date.now()];
    const [id, expiresAt] = [randomBytes(6).toString("hex"), createdAt + days * DAY_MS];
    const token: Token = { id, hash: hashOf(secret), name: request.name.trim(), powers, createdAt, expiresAt };
    await partFor(this.#parts, holderIdOf(token)).update(({ tokens }) => {
      const others = tokens.filter((other) => other.id !== id);
      if (others.filter((other) => holderIdOf(other) === holderIdOf(token)).length >= MOST_TOKENS) {
        throw new DowseError("bad-argument", `you have ${MOST_TOKENS} tokens, which is the most; revoke one`);
      }
      return { tokens: [...others, token] };
    });
    return { ...infoOf(token, "person" in powers ? await this.person(powers.person) : undefined), token: secret };
  }

  revokeToken(token: Token): Promise<void> {
    return partFor(this.#parts, holderIdOf(token)).update(({ tokens }) => ({
      tokens: tokens.filter(({ id }) => id !== token.id),
    }));
  }

  /** Treats what is stored as a restored backup. */
  async holdAll(): Promise<void> {
    await Promise.all(this.#parts.map((part) => part.update(held)));
  }

  async release(released: readonly Token[]): Promise<void> {
    const ids = new Set(released.map(({ id }) => id));
    for (const part of new Set(released.map((token) => partFor(this.#parts, holderIdOf(token))))) {
      await part.update(({ tokens }) => ({
        tokens: tokens.map((token) => (ids.has(token.id) ? { ...token, isHeld: undefined } : token)),
      }));
    }
  }

  /** Revokes a person's tokens and ends their sessions. */
  revokePerson(id: string): Promise<void> {
    return partFor(this.#parts, id).update(({ tokens, sessions }) => ({
      tokens: tokens.filter((token) => personOf(token) !== id),
      sessions: sessions.filter(({ of }) => of !== id),
    }));
  }

  /** A session counts only under the `realm` that it was started in. `isDirect`: not by way of an API token. */
  async findSession(secret: string, realm: string): Promise<{ holder: Holder; isDirect: boolean } | undefined> {
    const hash = hashOf(secret, realm);
    return (await this.#find(({ sessions }) => sessions.has(hash)))?.tables.holderOfSession(hash);
  }

  /** `who` is a person, whose other sessions and tokens get the new groups too, or a token, or else the owner. */
  async startSession(
    who: Person | Token | undefined,
    realm: string,
    seconds: number,
    atProvider?: ProviderSession,
  ): Promise<string> {
    const secret = newSecret();
    const [person, token] = who && "hash" in who ? [undefined, who] : [who, undefined];
    const of = person ? idOf(person) : (token?.id ?? OWNER.id);
    const started = { hash: hashOf(secret, realm), of, expiresAt: Date.now() + 1000 * seconds, atProvider };
    const withPerson = (people: readonly Person[], person: Person): Person[] => {
      const earlier = people.find((other) => idOf(other) === of);
      const latest = { ...withEarlierAddresses(person, earlier), renewal: person.renewal ?? earlier?.renewal };
      return [...people.filter((other) => other !== earlier), latest];
    };
    await partFor(this.#parts, token ? holderIdOf(token) : of).update(({ people, sessions }) => ({
      people: person ? withPerson(people, person) : people,
      sessions: [
        ...sessions.filter((session) => session.of !== of),
        ...sessions.filter((session) => session.of === of && session.hash !== started.hash).slice(1 - MOST_SESSIONS),
        started,
      ],
    }));
    return secret;
  }

  async endSession(secret: string, realm: string): Promise<void> {
    const hash = hashOf(secret, realm);
    const found = await this.#find(({ sessions }) => sessions.has(hash));
    await found?.part.update(({ sessions }) => ({ sessions: sessions.filter((session) => session.hash !== hash) }));
  }

  /**
   * Ends the sessions that began before the logout, so that its token is no use against later ones. A logout may be a mere
   * sign-out, so API tokens stay, and the provider is asked about the person before their next use.
   */
  async logOut({ person, sid, issuedAt }: Logout): Promise<void> {
    const isEnded = ({ of, atProvider }: Session): boolean =>
      (atProvider?.issuedAt ?? 0) <= issuedAt &&
      (person ? of === person && (!sid || (atProvider?.sid ?? sid) === sid) : atProvider?.sid === sid);
    const part = person
      ? partFor(this.#parts, person)
      : (await this.#find(({ data }) => data.sessions.some(isEnded)))?.part;
    await part?.update(({ people, sessions }) => {
      const id = person ?? sessions.find(isEnded)?.of;
      return {
        people: people.map((one) =>
          idOf(one) === id && one.renewal ? { ...one, renewal: { ...one.renewal, dueAt: 0 } } : one,
        ),
        sessions: sessions.filter((session) => !isEnded(session)),
      };
    });
  }

  /** A hash never moves to another part, so for one that was seen before, only that part is asked about. */
  async #find(has: (tables: Tables) => boolean): Promise<{ part: Part; tables: Tables } | undefined> {
    const known = this.#parts.find(({ last }) => has(last));
    const read = async (part: Part) => ({ part, tables: await part.read() });
    return (await Promise.all((known ? [known] : this.#parts).map(read))).find(({ tables }) => has(tables));
  }
}
