// Copies an embedded installation's state to a cluster, and never writes to the former.
//
// Both may be in use while the first sync runs, for hours. So the cluster's `access/moves.json`, which is
// `{ version: 1, moves: [Move] }`, notes what was copied. A later run passes on what has changed in the embedded
// installation since, and undoes nothing that was done on the cluster.
import { createHash } from "node:crypto";
import { DowseError } from "../base/errors.ts";
import type { Installation } from "../corpus/installation.ts";
import { LIST, parsedList } from "../corpus/repositories/list/list-file.ts";
import type { DocumentName } from "../model/documents.ts";
import { adoptCredentials } from "./credentials/adopt.ts";
import { Credentials } from "./credentials/credentials.ts";
import { type Binding, bindingsIn, byName } from "./rules/bindings.ts";
import { parsedRules, RULES } from "./rules/rules-file.ts";
import { Stored } from "./stored.ts";

interface Move {
  /** The machine and its DOWSE_HOME. */
  readonly from: string;
  /** Of the list, the rules, and each repository, token and session, as they were last copied. */
  readonly hashes: readonly string[];
}

/** `kept`: the cluster has another text, and keeps it. */
export type Outcome = "copied" | "unchanged" | "kept";

export interface MoveOptions {
  readonly from: string;
  /** Where both have a list or rules of their own, the cluster's stay. Otherwise nothing is moved. */
  readonly keeps: boolean;
}

export interface Moved {
  readonly list: Outcome;
  /** Undefined if there are none to move. */
  readonly rules: Outcome | undefined;
  readonly repositories: number;
  readonly tokens: number;
  readonly sessions: number;
}

const NO_RULES_TEXT = "version: 1\nrules: []\n";

const hashOf = (text: string): string => createHash("sha256").update(text, "utf16le").digest("base64url");

/** The hand-written texts, checked, as a cluster can hold them. */
async function textsOf({ documents }: Installation): Promise<Map<DocumentName, string>> {
  const [list, rules] = [await documents.read(LIST), await documents.read(RULES)];
  if (!list) {
    const remedy = "set DOWSE_HOME to the embedded installation's, or begin anew with `dowse repo add`";
    throw new DowseError("not-found", `there is no ${documents.placeOf(LIST)} to move; ${remedy}`);
  }
  const { withFullPaths } = await import("../corpus/repositories/list/list-yaml.ts");
  const text = withFullPaths(await parsedList(list));
  await parsedList({ text, place: list.place });
  if (rules) await parsedRules(rules);
  return new Map<DocumentName, string>([...(rules ? [[RULES, rules.text] as const] : []), [LIST, text]]);
}

/** A name that the cluster has bound stays as it is. */
function united(theirs: readonly Binding[], ours: readonly Binding[]): Binding[] {
  const bindings = byName(theirs);
  for (const binding of ours) {
    const { id, to } = bindings.get(binding.name) ?? binding;
    if (id === binding.id) bindings.set(binding.name, { ...binding, to: [...new Set([...to, ...binding.to])] });
  }
  return [...bindings.values()];
}

/** Each step may be repeated, and all is checked before the first. */
export async function move(source: Installation, target: Installation, { from, keeps }: MoveOptions): Promise<Moved> {
  const [texts, catalog] = [await textsOf(source), await source.catalog()];
  const [{ bindings }, credentials] = [await bindingsIn(source.documents).read(), await new Credentials(source).all()];
  const log = new Stored(target.documents, "moves", { moves: [] as readonly Move[] });
  const earlier = (await log.read()).moves.find((move) => move.from === from);
  const copied = new Set(earlier?.hashes);

  // Without the file only administrators read anything, so rules that were copied from it must go too.
  const theirRules = await target.documents.read(RULES);
  if (!texts.has(RULES) && theirRules && copied.has(hashOf(theirRules.text))) texts.set(RULES, NO_RULES_TEXT);

  function outcomeOf(name: DocumentName, theirs: string | undefined): Outcome {
    const ours = texts.get(name) as string;
    if (theirs === ours) return "unchanged";
    if (theirs === undefined || copied.has(hashOf(theirs))) return "copied";
    if (keeps || copied.has(hashOf(ours))) return "kept";
    const compare = `compare them with \`dowse cluster get ${name === LIST ? "repositories" : "rules"}\``;
    const remedy = `${compare}, then leave the cluster's as it is with --keep, or choose another DOWSE_OPENSEARCH_PREFIX`;
    const places = `${target.documents.placeOf(name)} in the cluster differs from ${source.documents.placeOf(name)}`;
    throw new DowseError("bad-argument", `${places}; ${remedy}`);
  }
  const outcomes = new Map<DocumentName, Outcome>();
  for (const name of texts.keys()) outcomes.set(name, outcomeOf(name, (await target.documents.read(name))?.text));

  // The catalog comes before the list and the bindings before the rules, or a running server would make its own.
  if (!earlier && outcomes.get(LIST) !== "kept") {
    const taken = new Set((await target.catalog()).map(({ name }) => name.toLowerCase()));
    await target.clusterCatalog?.adopt(catalog.filter(({ name }) => !taken.has(name.toLowerCase())));
  }
  await bindingsIn(target.documents).update((data) => ({ bindings: united(data.bindings, bindings) }));
  for (const [name, text] of texts) {
    await target.documents.update(name, (theirs) => (outcomeOf(name, theirs?.text) === "copied" ? text : undefined));
  }
  await adoptCredentials(target, credentials, copied);
  const ids = new Set(catalog.map(({ id }) => id));
  if (earlier && target.clusterCatalog && outcomes.get(LIST) !== "kept") {
    const { unlist } = await import("../corpus/cluster/catalog-edits.ts");
    await unlist(target.clusterCatalog, ({ id }) => !ids.has(id) && copied.has(hashOf(id)), {});
  }

  const { tokens, sessions } = credentials;
  const hashes = [...[...texts.values(), ...ids].map(hashOf), ...[...tokens, ...sessions].map(({ hash }) => hash)];
  await log.update(({ moves }) => ({ moves: [...moves.filter((move) => move.from !== from), { from, hashes }] }));
  const [list, rules] = [outcomes.get(LIST) as Outcome, outcomes.get(RULES)];
  return { list, rules, repositories: catalog.length, tokens: tokens.length, sessions: sessions.length };
}
