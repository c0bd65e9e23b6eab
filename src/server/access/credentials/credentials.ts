import { createHmac, randomBytes } from "node:crypto";
import type { Installation } from "../../../engine/installation.ts";
import { DowseError } from "../../../model/errors.ts";
import type { NewToken, NewTokenReply, TokenInfo } from "../api-types.ts";
import { type Holder, idOf, OWNER, type Person } from "./holder.ts";
import {
  DAY_MS,
  type Data,
  holderIdOf,
  type Part,
  type Powers,
  partFor,
  partsOf,
  personOf,
  type Tables,
  type Token,
  withoutExpired,
} from "./part.ts";

const TOKEN_PREFIX = "dowse_";
const DEFAULT_DAYS = 90;
const MOST_DAYS = 366;
/** Of one holder. */
const MOST_TOKENS = 100;
const MOST_SESSIONS = 100;

export const newSecret = (): string => randomBytes(32).toString("base64url");
export const looksLikeApiToken = (secret: string): boolean => secret.startsWith(TOKEN_PREFIX);

const hashOf = (secret: string, key = ""): string => createHmac("sha256", key).update(secret).digest("base64url");

export function infoOf({ id, name, createdAt, expiresAt }: Token): TokenInfo {
  return { id, name, createdAt: new Date(createdAt).toISOString(), expiresAt: new Date(expiresAt).toISOString() };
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

  /** It has no holder if it has expired, or its person has not signed in for too long. */
  async findToken(secret: string): Promise<{ token: Token; holder: Holder | undefined } | undefined> {
    if (!looksLikeApiToken(secret)) return undefined;
    const hash = hashOf(secret);
    const tables = (await this.#find(({ tokens }) => tokens.has(hash)))?.tables;
    const token = tables?.tokens.get(hash);
    return token && { token, holder: tables?.holderOfToken(token) };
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
    return { ...infoOf(token), token: secret };
  }

  revokeToken(token: Token): Promise<void> {
    return partFor(this.#parts, holderIdOf(token)).update(({ tokens }) => ({
      tokens: tokens.filter(({ id }) => id !== token.id),
    }));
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
  async startSession(who: Person | Token | undefined, realm: string, seconds: number): Promise<string> {
    const secret = newSecret();
    const [person, token] = who && "hash" in who ? [undefined, who] : [who, undefined];
    const of = person ? idOf(person) : (token?.id ?? OWNER.id);
    const started = { hash: hashOf(secret, realm), of, expiresAt: Date.now() + 1000 * seconds };
    await partFor(this.#parts, token ? holderIdOf(token) : of).update(({ people, sessions }) => ({
      people: person ? [...people.filter((other) => idOf(other) !== of), person] : people,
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

  /** A hash never moves to another part, so for one that was seen before, only that part is asked about. */
  async #find(has: (tables: Tables) => boolean): Promise<{ part: Part; tables: Tables } | undefined> {
    const known = this.#parts.find(({ last }) => has(last));
    const read = async (part: Part) => ({ part, tables: await part.read() });
    return (await Promise.all((known ? [known] : this.#parts).map(read))).find(({ tables }) => has(tables));
  }
}
