// Makes a `Policy` from the stored rules, the catalog and the bindings: once for a command, or kept current for a server.
import { badArgument, DowseError, reasonOf } from "../../base/errors.ts";
import type { Installation } from "../../corpus/installation.ts";
import type { Document } from "../../model/documents.ts";
import { outageError } from "../json-document.ts";
import {
  type AccessRules,
  type Binding,
  bind,
  bindingsIn,
  type CatalogEntry,
  CatalogSnapshot,
  NO_RULES,
  Policy,
  type StoredBindings,
} from "./policy.ts";

export const RULES = "access.yaml";
const NO_POLICY = new Policy(NO_RULES, new CatalogSnapshot([]), []);

/** All that a policy is made from. */
interface PolicyInputs {
  readonly document: Document;
  readonly catalog: readonly CatalogEntry[];
  readonly bindings: readonly Binding[];
}

export async function parsedRules({ text, place }: Document): Promise<AccessRules> {
  const { parseRules } = await import("./syntax.ts");
  return parseRules(text, (line, why) => badArgument(`${place}:${line}: ${why}`));
}

/** Nothing is granted by a name before its binding is stored. */
async function policyOf({ document, catalog, bindings }: PolicyInputs, stored: StoredBindings): Promise<Policy> {
  const [rules, repositories] = [await parsedRules(document), new CatalogSnapshot(catalog)];
  if (bind(bindings, rules, repositories) === bindings) return new Policy(rules, repositories, bindings);
  const grown = await stored.update((data) => ({ bindings: bind(data.bindings, rules, repositories) }));
  return new Policy(rules, repositories, grown.bindings);
}

/** The rules in force. */
export async function loadPolicy({ documents, catalog }: Installation): Promise<Policy> {
  const [document, stored] = [await documents.read(RULES), bindingsIn(documents)];
  return document ? policyOf({ document, catalog: await catalog(), ...(await stored.read()) }, stored) : NO_POLICY;
}

/** The policy that these rules would give. It stores no binding. */
export async function draftPolicy({ documents, catalog }: Installation, document: Document): Promise<Policy> {
  const [rules, repositories] = [await parsedRules(document), new CatalogSnapshot(await catalog())];
  return new Policy(rules, repositories, bind((await bindingsIn(documents).read()).bindings, rules, repositories));
}

export const warningsOf = ({ place }: Document, { warnings }: Policy): string[] =>
  warnings.map(({ line, text }) => `${place}:${line}: ${text}`);

/** Each request checks for changes too. Polling binds new names and logs mistakes while there are no requests. */
const POLL_SECONDS = 2;

const UNREADABLE = new DowseError(
  "unavailable",
  "the server cannot read its access rules; its administrator can see why with `dowse access check`",
  { retrySeconds: POLL_SECONDS },
);

/** The policy in force, or the error that every request gets while the rules cannot be read. */
type PolicyOrError = Policy | DowseError;

export function requirePolicy(policy: PolicyOrError): Policy {
  if (policy instanceof Policy) return policy;
  throw policy;
}

const faultOf = (error: unknown): string => `the access rules give nothing until this is mended: ${reasonOf(error)}`;

/** Every sync changes the catalog, but the policy depends only on its ids and names. */
const haveSameNames = (a: readonly CatalogEntry[], b: readonly CatalogEntry[]): boolean =>
  a === b || (a.length === b.length && a.every(({ id, name }, i) => id === b[i].id && name === b[i].name));

const areSame = (a: PolicyInputs, b: PolicyInputs): boolean =>
  a.document === b.document && a.bindings === b.bindings && haveSameNames(a.catalog, b.catalog);

/**
 * The rules as they are stored at each request. While they cannot be read they grant nothing, since the last valid ones
 * might grant what the faulty edit was meant to take away.
 */
export class LiveRules {
  readonly #installation: Installation;
  readonly #bindings: StoredBindings;
  readonly #warn: (message: string) => void;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;
  #last: { readonly inputs: PolicyInputs; readonly policy: Promise<PolicyOrError> } | undefined;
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

  /** Never rejects, so a caller may start it and then not await it. */
  async current(): Promise<PolicyOrError> {
    try {
      const inputs = await this.#inputs();
      if (!inputs) return this.#forget(NO_POLICY, []);
      const kept = this.#last && areSame(inputs, this.#last.inputs) ? this.#last.policy : undefined;
      this.#last = { inputs, policy: kept ?? this.#load(inputs) };
      return this.#last.policy;
    } catch (error) {
      return this.#forget(this.#installation.cluster ? outageError(this.#installation) : UNREADABLE, [faultOf(error)]);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    await this.#last?.policy;
  }

  async #poll(): Promise<void> {
    // A failure is not cached: its cause may be a full disk, and freeing that changes no input.
    if ((await this.current()) instanceof DowseError) this.#last = undefined;
    if (!this.#isClosed) this.#timer = setTimeout(() => this.#poll(), 1000 * POLL_SECONDS).unref();
  }

  /** Undefined if there are no rules, and then nothing else is read. If there were rules last time, all is read in parallel. */
  async #inputs(): Promise<PolicyInputs | undefined> {
    const { documents, catalog } = this.#installation;
    if (!this.#last && !(await documents.read(RULES))) return undefined;
    const [document, entries, stored] = await Promise.all([documents.read(RULES), catalog(), this.#bindings.read()]);
    return document && { document, catalog: entries, bindings: stored.bindings };
  }

  async #load(inputs: PolicyInputs): Promise<PolicyOrError> {
    try {
      const policy = await policyOf(inputs, this.#bindings);
      this.#log(warningsOf(inputs.document, policy));
      return policy;
    } catch (error) {
      this.#log([faultOf(error)]);
      return UNREADABLE;
    }
  }

  #forget(policy: PolicyOrError, messages: readonly string[]): PolicyOrError {
    this.#last = undefined;
    this.#log(messages);
    return policy;
  }

  /** Logs each message once, and again only if it has gone away in between. */
  #log(messages: readonly string[]): void {
    if (this.#isClosed) return;
    for (const message of messages) if (!this.#logged.has(message)) this.#warn(message);
    this.#logged = new Set(messages);
  }
}
