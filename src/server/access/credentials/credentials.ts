// `access/credentials.json` is `{ version: 1, people: [Person], tokens: [Token], sessions: [Session] }`. It holds no secret:
// each is 256 random bits, of which a fast hash tells nothing, and which the time of a look-up by that hash does not give away.
import { createHmac, randomBytes } from "node:crypto";
import { DowseError } from "../../../model/errors.ts";
import type { NewToken, NewTokenReply, TokenInfo } from "../api-types.ts";
import { Stored } from "../stored.ts";
import { type Holder, holderOf, idOf, OWNER, type Person } from "./holder.ts";

const DAY_MS = 86_400_000;
const DEFAULT_DAYS = 90;
const MOST_DAYS = 366;
/** The provider tells of a change of groups, or of a closed account, only at a sign-in. Its word is good for this long. */
const VOUCHED_DAYS = 30;
/** Of one holder. */
const MOST_TOKENS = 100;
const MOST_SESSIONS = 100;

/** A person's token acts as that person. One made on the server's machine has powers of its own. */
export type Powers = { readonly person: string } | { readonly isAdmin: boolean; readonly groups: readonly string[] };

export interface Token {
  readonly id: string;
  readonly hash: string;
  readonly name: string;
  readonly powers: Powers;
  readonly createdAt: number;
  readonly expiresAt: number;
}

interface Session {
  readonly hash: string;
  /** The id of a person, of a token, or of the owner. */
  readonly of: string;
  readonly expiresAt: number;
}

interface Data {
  readonly people: readonly Person[];
  readonly tokens: readonly Token[];
  readonly sessions: readonly Session[];
}

export const newSecret = (): string => randomBytes(32).toString("base64url");

const hashOf = (secret: string, key = ""): string => createHmac("sha256", key).update(secret).digest("base64url");
const isLive = ({ expiresAt }: Token | Session): boolean => Date.now() < expiresAt;

export const personOf = ({ powers }: Token): string | undefined => ("person" in powers ? powers.person : undefined);

export function infoOf({ id, name, createdAt, expiresAt }: Token): TokenInfo {
  return { id, name, createdAt: new Date(createdAt).toISOString(), expiresAt: new Date(expiresAt).toISOString() };
}

function tablesOf(data: Data) {
  return {
    data,
    people: new Map(data.people.map((person) => [idOf(person), person])),
    tokens: new Map(data.tokens.map((token) => [token.hash, token])),
    tokensById: new Map(data.tokens.map((token) => [token.id, token])),
    sessions: new Map(data.sessions.map((session) => [session.hash, session])),
  };
}

/** Without what has expired, and without the people who have nothing left. */
function pruned(data: Data): Data {
  const [tokens, sessions] = [data.tokens.filter(isLive), data.sessions.filter(isLive)];
  const needed = new Set([...tokens.map(personOf), ...sessions.map(({ of }) => of)]);
  return { people: data.people.filter((person) => needed.has(idOf(person))), tokens, sessions };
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
  readonly #file: Stored<Data>;
  #tables: ReturnType<typeof tablesOf>;

  constructor(home: string) {
    this.#file = new Stored<Data>(home, "credentials.json", { people: [], tokens: [], sessions: [] });
    this.#tables = tablesOf(this.#file.read());
  }

  get people(): readonly Person[] {
    return this.#current().data.people;
  }

  get tokens(): Token[] {
    return this.#current().data.tokens.filter(isLive);
  }

  findToken(secret: string): Token | undefined {
    return this.#current().tokens.get(hashOf(secret));
  }

  /** Undefined if it has expired, or its person has not signed in for too long. */
  holderOfToken(token: Token): Holder | undefined {
    if (!isLive(token)) return undefined;
    if (!("person" in token.powers)) return { id: token.id, name: token.name, ...token.powers };
    const person = this.#current().people.get(token.powers.person);
    return person && Date.now() < person.signedInAt + VOUCHED_DAYS * DAY_MS ? holderOf(person) : undefined;
  }

  async createToken(request: NewToken, powers: Powers): Promise<NewTokenReply> {
    const [days, secret, createdAt] = [checkNewToken(request), `dowse_${newSecret()}`, Date.now()];
    const [id, expiresAt] = [randomBytes(6).toString("hex"), createdAt + days * DAY_MS];
    const token: Token = { id, hash: hashOf(secret), name: request.name.trim(), powers, createdAt, expiresAt };
    await this.#update(({ tokens }) => {
      if (personOf(token) && tokens.filter((other) => personOf(other) === personOf(token)).length >= MOST_TOKENS) {
        throw new DowseError("bad-argument", `you have ${MOST_TOKENS} tokens, which is the most; revoke one`);
      }
      return { tokens: [...tokens, token] };
    });
    return { ...infoOf(token), token: secret };
  }

  async revokeToken(id: string): Promise<void> {
    await this.#update(({ tokens }) => ({ tokens: tokens.filter((token) => token.id !== id) }));
  }

  /** Revokes a person's tokens and ends their sessions. */
  async revokePerson(id: string): Promise<void> {
    await this.#update(({ tokens, sessions }) => ({
      tokens: tokens.filter((token) => personOf(token) !== id),
      sessions: sessions.filter(({ of }) => of !== id),
    }));
  }

  /** A session counts only under the `realm` that it was started in. `isDirect`: not by way of an API token. */
  findSession(secret: string, realm: string): { holder: Holder; isDirect: boolean } | undefined {
    const { sessions, people, tokensById } = this.#current();
    const session = sessions.get(hashOf(secret, realm));
    if (!session || !isLive(session)) return undefined;
    const [person, token] = [people.get(session.of), tokensById.get(session.of)];
    const holder = session.of === OWNER.id ? OWNER : person ? holderOf(person) : token && this.holderOfToken(token);
    return holder && { holder, isDirect: !token };
  }

  /** `who` is a person, whose other sessions and tokens get the new groups too, or the id of a token or of the owner. */
  async startSession(who: Person | string, realm: string, seconds: number): Promise<string> {
    const [secret, of] = [newSecret(), typeof who === "string" ? who : idOf(who)];
    await this.#update(({ people, sessions }) => ({
      people: typeof who === "string" ? people : [...people.filter((person) => idOf(person) !== of), who],
      sessions: [
        ...sessions.filter((session) => session.of !== of),
        ...sessions.filter((session) => session.of === of).slice(1 - MOST_SESSIONS),
        { hash: hashOf(secret, realm), of, expiresAt: Date.now() + 1000 * seconds },
      ],
    }));
    return secret;
  }

  async endSession(secret: string, realm: string): Promise<void> {
    const hash = hashOf(secret, realm);
    if (!this.#current().sessions.has(hash)) return;
    await this.#update(({ sessions }) => ({ sessions: sessions.filter((session) => session.hash !== hash) }));
  }

  #current(): ReturnType<typeof tablesOf> {
    const data = this.#file.read();
    if (data !== this.#tables.data) this.#tables = tablesOf(data);
    return this.#tables;
  }

  #update(change: (data: Data) => Partial<Data>): Promise<Data> {
    return this.#file.update((data) => pruned({ ...data, ...change(pruned(data)) }));
  }
}
