// Asks the provider again about those who have signed in, with their refresh tokens, so that leavers lose their access and
// changes of groups count.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { reasonOf } from "../../base/errors.ts";
import { type Credentials, withEarlierAddresses } from "../credentials/credentials.ts";
import {
  confirmedAtOf,
  labelOf,
  type Person,
  type Profile,
  personIdOf,
  type Renewal,
} from "../credentials/identity.ts";
import { DAY_MS, tokensValidUntil } from "../credentials/shard.ts";
import type { AccessSettings } from "../settings.ts";
import type { OidcProvider, RefreshResult, RefreshToken, SignInResult } from "./provider.ts";
import { derivedKey, seal, serverSecretOf, unseal } from "./seal.ts";

/** How long the provider's answer is used before it is asked again. */
const FRESH_MS = 300_000;
const RETRY_MS = 60_000;
/** Longer than the requests to the provider can take together. */
const LEASE_MS = 60_000;
/** A request waits this long for the provider's answer, and then goes by its last one. */
const MAX_WAIT_MS = 5000;
const POLL_MS = 50;
const SWEEP_MS = 3_600_000;

const UNCHECKED = "so leavers keep their sessions until those end, and their tokens for 30 days";

/** `ended`: the refresh token's time is over, which says nothing of its user. */
type RenewalResult = RefreshResult | { readonly kind: "ended" };

const isLeased = ({ lease }: Renewal): boolean => !!lease && Date.now() < lease.until;

export class Renewals {
  readonly #provider: OidcProvider;
  readonly #credentials: Credentials;
  readonly #warn: (message: string) => void;
  readonly #secret: string | undefined;
  /** By the person's id. */
  readonly #underWay = new Map<string, Promise<void>>();
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;
  /** Whether the provider's latest answer took longer than a request waits. */
  #isSlow = false;

  constructor(settings: AccessSettings, provider: OidcProvider, credentials: Credentials) {
    this.#provider = provider;
    this.#credentials = credentials;
    this.#warn = settings.warn;
    this.#secret = serverSecretOf(settings);
  }

  /** Asks daily about those who send no request too, as providers let a refresh token lapse that is not used. */
  start(): void {
    const sweep = async (): Promise<void> => {
      for (const person of (await this.#credentials.all()).people) {
        const isIdle = this.#isDue(person) && confirmedAtOf(person) + DAY_MS < Date.now();
        if (isIdle && !this.#isClosed) await this.#renewOnce(personIdOf(person));
      }
    };
    this.#timer = setInterval(() => sweep().catch((error) => this.#warn(reasonOf(error))), SWEEP_MS).unref();
  }

  /** Waits for the answers under way, as each may hold the only refresh token that still works. */
  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#timer);
    await Promise.all(this.#underWay.values());
  }

  /** What to store of somebody who has just signed in. */
  personOf({ profile, refreshToken }: SignInResult): Person {
    const key = this.#keyOf(profile);
    const person = { ...profile, signedInAt: Date.now() };
    if (refreshToken && key)
      return { ...person, renewal: { ...this.#sealed(refreshToken, key), dueAt: Date.now() + FRESH_MS } };
    this.#provider.warnHourly(
      !key
        ? `refresh tokens cannot be encrypted, ${UNCHECKED}; set DOWSE_OIDC_CLIENT_SECRET or DOWSE_TOKEN`
        : `the provider gave no refresh token, ${UNCHECKED}; allow the client refresh tokens, and the scope offline_access`,
    );
    return person;
  }

  /**
   * Returns whether the person's record may have changed. Once a request has timed out waiting for the provider, users
   * who still have access no longer wait for it, until it answers in time again.
   */
  async renewIfDue(person: Person | undefined): Promise<boolean> {
    if (!person || !this.#isDue(person)) return false;
    const renewed = this.#renewOnce(personIdOf(person));
    if (this.#isSlow && Date.now() < tokensValidUntil(person)) return false;
    const waiting = new AbortController();
    if (await Promise.race([renewed, sleep(MAX_WAIT_MS, "late", { signal: waiting.signal })])) this.#isSlow = true;
    waiting.abort();
    return true;
  }

  #isDue({ issuer, renewal }: Person): boolean {
    return issuer === this.#provider.issuer && !!renewal && renewal.dueAt <= Date.now();
  }

  /** Concurrent requests of one person share one renewal. Never rejects. */
  #renewOnce(id: string): Promise<void> {
    const renewing =
      this.#underWay.get(id) ??
      this.#renew(id)
        .catch((error) => this.#warn(reasonOf(error)))
        .finally(() => this.#underWay.delete(id));
    this.#underWay.set(id, renewing);
    return renewing;
  }

  /** Asks under a lease, or waits for the server that has it. */
  async #renew(id: string): Promise<void> {
    const leaseId = randomUUID();
    const deadline = performance.now() + MAX_WAIT_MS;
    for (;;) {
      const person = await this.#credentials.person(id);
      if (!person?.renewal || !this.#isDue(person)) return;
      if (person.renewal.lease?.id === leaseId)
        return this.#store(person, leaseId, await this.#ask(person, person.renewal));
      if (performance.now() > deadline) return;
      if (isLeased(person.renewal)) await sleep(POLL_MS);
      else await this.#lease(id, leaseId);
    }
  }

  #lease(id: string, leaseId: string): Promise<void> {
    return this.#credentials.updatePerson(id, (person) => {
      if (!person.renewal || !this.#isDue(person) || isLeased(person.renewal)) return undefined;
      return {
        person: { ...person, renewal: { ...person.renewal, lease: { id: leaseId, until: Date.now() + LEASE_MS } } },
      };
    });
  }

  async #ask(person: Person, { sealed, expiresAt = Number.POSITIVE_INFINITY }: Renewal): Promise<RenewalResult> {
    if (expiresAt <= Date.now()) return { kind: "ended" };
    const key = this.#keyOf(person);
    const secret = key && unseal(sealed, key);
    if (!secret)
      return {
        kind: "failed",
        why: "the client's secret has changed since their sign-in; signing in again mends that",
      };
    const start = performance.now();
    const outcome = await this.#provider.refresh(person, secret);
    this.#isSlow = performance.now() - start > MAX_WAIT_MS;
    return outcome;
  }

  /** Stores the result, unless a sign-in has replaced the record meanwhile. */
  async #store(asked: Person, leaseId: string, outcome: RenewalResult): Promise<void> {
    await this.#credentials.updatePerson(personIdOf(asked), ({ renewal, ...person }) => {
      if (renewal?.lease?.id !== leaseId) return undefined;
      const now = Date.now();
      if (outcome.kind === "ended") return { person, endsSessions: true };
      if (outcome.kind === "refused") return { person: { ...person, refusedAt: now }, endsSessions: true };
      const key = this.#keyOf(person);
      const { sealed, expiresAt } = outcome.refreshToken && key ? this.#sealed(outcome.refreshToken, key) : renewal;
      if (outcome.kind === "failed") {
        return { person: { ...person, renewal: { sealed, expiresAt, dueAt: now + RETRY_MS, isFailing: true } } };
      }
      const latest = {
        ...person,
        ...outcome.profile,
        confirmedAt: now,
        renewal: { sealed, expiresAt, dueAt: now + FRESH_MS },
      };
      return { person: withEarlierAddresses(latest, person) };
    });
    if (outcome.kind === "refused") {
      this.#warn(
        `the provider no longer confirms ${labelOf(asked)}, so their sessions end and their tokens pause: ${outcome.why}`,
      );
    } else if (outcome.kind === "failed") {
      this.#provider.warnHourly(
        `cannot ask the provider again about users, who keep their access meanwhile: ${outcome.why}`,
      );
    }
  }

  #keyOf(profile: Profile): Buffer | undefined {
    return this.#secret ? derivedKey(this.#secret, `refresh token of ${personIdOf(profile)}`) : undefined;
  }

  #sealed({ secret, expiresAt }: RefreshToken, key: Buffer): Pick<Renewal, "sealed" | "expiresAt"> {
    return { sealed: seal(secret, key), expiresAt };
  }
}
