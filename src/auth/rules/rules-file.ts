import { DowseError } from "../../base/errors.ts";
import type { Installation } from "../../corpus/installation.ts";
import type { Document } from "../../model/documents.ts";
import { comparePaths } from "../../text/paths.ts";
import { type Binding, bind, bindingsIn, type StoredBindings } from "./bindings.ts";
import { Policy } from "./policy.ts";
import { type Repository, Roster } from "./roster.ts";
import { NO_RULES, type Rules } from "./rules.ts";

export const RULES = "access.yaml";
export const NO_POLICY = new Policy(NO_RULES, new Roster([]), []);

/** All that a policy is made from. */
export interface Inputs {
  readonly document: Document;
  readonly catalog: readonly Repository[];
  readonly bindings: readonly Binding[];
}

export const rosterOf = (catalog: readonly Repository[]): Roster =>
  new Roster(catalog.toSorted((a, b) => comparePaths(a.name, b.name)));

export async function parsedRules({ text, place }: Document): Promise<Rules> {
  const { parseRules } = await import("./syntax.ts");
  return parseRules(text, (line, why) => new DowseError("bad-argument", `${place}:${line}: ${why}`));
}

/** Nothing is granted by a name before its binding is stored. */
export async function policyOf({ document, catalog, bindings }: Inputs, stored: StoredBindings): Promise<Policy> {
  const [rules, roster] = [await parsedRules(document), rosterOf(catalog)];
  if (bind(bindings, rules, roster) === bindings) return new Policy(rules, roster, bindings);
  const grown = await stored.update((data) => ({ bindings: bind(data.bindings, rules, roster) }));
  return new Policy(rules, roster, grown.bindings);
}

/** The rules in force. */
export async function loadPolicy({ documents, catalog }: Installation): Promise<Policy> {
  const [document, stored] = [await documents.read(RULES), bindingsIn(documents)];
  return document ? policyOf({ document, catalog: await catalog(), ...(await stored.read()) }, stored) : NO_POLICY;
}

/** What these rules would give. It binds no name. */
export async function draftPolicy({ documents, catalog }: Installation, document: Document): Promise<Policy> {
  const [rules, roster] = [await parsedRules(document), rosterOf(await catalog())];
  return new Policy(rules, roster, bind((await bindingsIn(documents).read()).bindings, rules, roster));
}

export const remarksOf = ({ place }: Document, { remarks }: Policy): string[] =>
  remarks.map(({ line, text }) => `${place}:${line}: ${text}`);
