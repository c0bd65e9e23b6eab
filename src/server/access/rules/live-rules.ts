import { join } from "node:path";
import { Home } from "../../../engine/home.ts";
import { CATALOG } from "../../../engine/repositories/catalog.ts";
import { reasonOf } from "../../../model/errors.ts";
import { ApiError } from "../../errors.ts";
import type { Holder } from "../credentials/holder.ts";
import type { Grant } from "../principal.ts";
import { stampOf } from "../stored.ts";
import { bindingsFile } from "./bindings.ts";
import { EVERYTHING, type Policy } from "./policy.ts";
import { granteesOf } from "./rules.ts";
import { loadPolicy, remarksOf, rulesPathOf } from "./rules-file.ts";

/** Each request looks for changes too. This binds names, and logs mistakes, while nobody asks. */
const POLL_SECONDS = 2;

/**
 * The rules as they are on disk at each request. While they cannot be read they give nothing: the last good ones might
 * give what the faulty edit was meant to take away.
 */
export class LiveRules {
  readonly #home: string;
  readonly #warn: (message: string) => void;
  readonly #paths: readonly string[];
  readonly #timer: NodeJS.Timeout;
  #stamp: string | undefined;
  #policy: Promise<Policy | undefined> = Promise.resolve(undefined);
  #logged = new Set<string>();

  /** Refuses rules that have a mistake. */
  static async open(home: string, warn: (message: string) => void): Promise<LiveRules> {
    await loadPolicy(home);
    const rules = new LiveRules(home, warn);
    await rules.#current();
    return rules;
  }

  private constructor(home: string, warn: (message: string) => void) {
    this.#home = home;
    this.#warn = warn;
    this.#paths = [rulesPathOf(home), join(new Home(home).repositories.path, CATALOG), bindingsFile(home).path];
    this.#timer = setInterval(async () => {
      // The cause may have been a full disk, which no stamp shows.
      if (!(await this.#current())) this.#stamp = undefined;
    }, 1000 * POLL_SECONDS).unref();
  }

  async policy(): Promise<Policy> {
    const policy = await this.#current();
    if (policy) return policy;
    const remedy = "its administrator can see why with `dowse access check`";
    throw new ApiError("unavailable", `the server cannot read its access rules; ${remedy}`, POLL_SECONDS);
  }

  async grantOf(holder: Holder): Promise<Grant> {
    return holder.isAdmin ? EVERYTHING : (await this.policy()).grantOf(granteesOf(holder));
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#policy;
  }

  #current(): Promise<Policy | undefined> {
    const stamp = this.#paths.map(stampOf).join();
    if (stamp !== this.#stamp) this.#policy = this.#load();
    this.#stamp = stamp;
    return this.#policy;
  }

  async #load(): Promise<Policy | undefined> {
    try {
      const policy = await loadPolicy(this.#home);
      this.#log(remarksOf(rulesPathOf(this.#home), policy));
      return policy;
    } catch (error) {
      this.#log([`the access rules give nothing until this is mended: ${reasonOf(error)}`]);
      return undefined;
    }
  }

  /** Each message once, for as long as it holds. */
  #log(messages: readonly string[]): void {
    for (const message of messages) if (!this.#logged.has(message)) this.#warn(message);
    this.#logged = new Set(messages);
  }
}
