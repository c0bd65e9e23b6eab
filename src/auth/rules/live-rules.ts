import { DowseError, reasonOf } from "../../base/errors.ts";
import type { Installation } from "../../corpus/installation.ts";
import { outageOf } from "../outage.ts";
import { bindingsIn, type StoredBindings } from "./bindings.ts";
import { Policy } from "./policy.ts";
import type { Repository } from "./roster.ts";
import { type Inputs, loadPolicy, NO_POLICY, policyOf, RULES, remarksOf } from "./rules-file.ts";

/** Each request looks for changes too. This binds names, and logs mistakes, while nobody asks. */
const POLL_SECONDS = 2;

const UNREADABLE = new DowseError(
  "unavailable",
  "the server cannot read its access rules; its administrator can see why with `dowse access check`",
  { retrySeconds: POLL_SECONDS },
);

/** The rules in force, or the answer to all who need them. */
type Outcome = Policy | DowseError;

export function usable(outcome: Outcome): Policy {
  if (outcome instanceof Policy) return outcome;
  throw outcome;
}

const faultOf = (error: unknown): string => `the access rules give nothing until this is mended: ${reasonOf(error)}`;

/** Every sync changes the catalog, but few change what rules speak of. */
const haveSameNames = (a: readonly Repository[], b: readonly Repository[]): boolean =>
  a === b || (a.length === b.length && a.every(({ id, name }, i) => id === b[i].id && name === b[i].name));

const areSame = (a: Inputs, b: Inputs): boolean =>
  a.document === b.document && a.bindings === b.bindings && haveSameNames(a.catalog, b.catalog);

/**
 * The rules as they are stored at each request. While they cannot be read they give nothing: the last good ones might
 * give what the faulty edit was meant to take away.
 */
export class LiveRules {
  readonly #installation: Installation;
  readonly #bindings: StoredBindings;
  readonly #warn: (message: string) => void;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;
  #last: { readonly inputs: Inputs; readonly outcome: Promise<Outcome> } | undefined;
  #logged = new Set<string>();

  /** Refuses rules that have a mistake. */
  static async open(installation: Installation, warn: (message: string) => void): Promise<LiveRules> {
    await loadPolicy(installation);
    const rules = new LiveRules(installation, warn);
    await rules.#poll();
    return rules;
  }

  private constructor(installation: Installation, warn: (message: string) => void) {
    this.#installation = installation;
    this.#bindings = bindingsIn(installation.documents);
    this.#warn = warn;
  }

  /** It never rejects, so it may be begun before it is known to be needed. */
  async current(): Promise<Outcome> {
    try {
      const inputs = await this.#inputs();
      if (!inputs) return this.#forget(NO_POLICY, []);
      const kept = this.#last && areSame(inputs, this.#last.inputs) ? this.#last.outcome : undefined;
      this.#last = { inputs, outcome: kept ?? this.#load(inputs) };
      return this.#last.outcome;
    } catch (error) {
      return this.#forget(this.#installation.cluster ? outageOf(this.#installation) : UNREADABLE, [faultOf(error)]);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    await this.#last?.outcome;
  }

  async #poll(): Promise<void> {
    // The cause may have been a full disk, which no stamp shows.
    if ((await this.current()) instanceof DowseError) this.#last = undefined;
    if (!this.#isClosed) this.#timer = setTimeout(() => this.#poll(), 1000 * POLL_SECONDS).unref();
  }

  /** Undefined without rules, which spares the rest. If there were rules last time, all is asked for at once. */
  async #inputs(): Promise<Inputs | undefined> {
    const { documents, catalog } = this.#installation;
    if (!this.#last && !(await documents.read(RULES))) return undefined;
    const [document, known, { bindings }] = await Promise.all([
      documents.read(RULES),
      catalog(),
      this.#bindings.read(),
    ]);
    return document && { document, catalog: known, bindings };
  }

  async #load(inputs: Inputs): Promise<Outcome> {
    try {
      const policy = await policyOf(inputs, this.#bindings);
      this.#log(remarksOf(inputs.document, policy));
      return policy;
    } catch (error) {
      this.#log([faultOf(error)]);
      return UNREADABLE;
    }
  }

  #forget(outcome: Outcome, messages: readonly string[]): Outcome {
    this.#last = undefined;
    this.#log(messages);
    return outcome;
  }

  /** Each message once, for as long as it holds. */
  #log(messages: readonly string[]): void {
    if (this.#isClosed) return;
    for (const message of messages) if (!this.#logged.has(message)) this.#warn(message);
    this.#logged = new Set(messages);
  }
}
