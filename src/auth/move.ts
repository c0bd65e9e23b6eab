// Copies an embedded installation's state to a cluster, and never writes to the former.
//
// Both may be in use while the first sync runs, for hours. So the cluster's `access/moves.json`, which is
// `{ version: 1, moves: [Move] }`, notes what was copied. A later run passes on what has changed in the embedded
// installation since, and undoes nothing that was done on the cluster.

import { createHash } from "node:crypto";
import { badArgument, DowseError } from "../base/errors.ts";
import type { Installation } from "../corpus/installation.ts";
import { LIST, parsedList } from "../corpus/repositories/list.ts";
import type { DocumentName } from "../model/documents.ts";
import { Credentials } from "./credentials/credentials.ts";
import { confirmedAtOf, type Person, personIdOf } from "./credentials/identity.ts";
import {
  type CredentialRecords,
  identityIdOf,
  type StoredSession,
  type StoredToken,
  shardFor,
  shardsOf,
} from "./credentials/shard.ts";
import { JsonDocument } from "./json-document.ts";
import { parsedRules, RULES } from "./rules/load.ts";
import { type Binding, bindingsIn, byName } from "./rules/policy.ts";

interface Move {
  /** The machine and its DOWSE_HOME. */
  readonly from: string;
  /** Of the list, the rules, and each repository, token and session, as they were last copied. */
  readonly hashes: readonly string[];
}

/** `kept`: the cluster has a different text, which was left as it is. */
type CopyResult = "copied" | "unchanged" | "kept";

interface MoveOptions {
  readonly from: string;
  /** If the cluster has a different list or rules, true keeps the cluster's, and false refuses the whole move. */
  readonly keeps: boolean;
}

export interface MoveReport {
  readonly list: CopyResult;
  /** Undefined if there are none to move. */
  readonly rules: CopyResult | undefined;
  readonly repositories: number;
  readonly tokens: number;
  readonly sessions: number;
}

const NO_RULES_TEXT = "version: 1\nrules: []\n";

const hashOf = (text: string): string => createHash("sha256").update(text, "utf16le").digest("base64url");

/** The repository list and the rules, validated, with the list's relative paths made absolute. */
async function textsOf({ documents }: Installation): Promise<Map<DocumentName, string>> {
  const [list, rules] = [await documents.read(LIST), await documents.read(RULES)];
  if (!list) {
    const remedy = "set DOWSE_HOME to the embedded installation's, or begin anew with `dowse repo add`";
    throw new DowseError("not-found", `there is no ${documents.placeOf(LIST)} to move; ${remedy}`);
  }
  const { withFullPaths } = await import("../corpus/repositories/list-yaml.ts");
  const text = withFullPaths(await parsedList(list));
  await parsedList({ text, place: list.place });
  if (rules) await parsedRules(rules);
  return new Map<DocumentName, string>([...(rules ? [[RULES, rules.text] as const] : []), [LIST, text]]);
}

/** A name that the cluster has bound stays as it is. */
function mergeBindings(theirs: readonly Binding[], ours: readonly Binding[]): Binding[] {
  const bindings = byName(theirs);
  for (const binding of ours) {
    const { id, to } = bindings.get(binding.name) ?? binding;
    if (id === binding.id) bindings.set(binding.name, { ...binding, to: [...new Set([...to, ...binding.to])] });
  }
  return [...bindings.values()];
}

/** Everything is validated before the first write, and each write is idempotent, so an interrupted move can be run again. */
export async function moveToCluster(
  source: Installation,
  target: Installation,
  { from, keeps }: MoveOptions,
): Promise<MoveReport> {
  const [texts, catalog] = [await textsOf(source), await source.catalog()];
  const [{ bindings }, credentials] = [await bindingsIn(source.documents).read(), await new Credentials(source).all()];
  const log = new JsonDocument(target.documents, "moves", { moves: [] as readonly Move[] });
  const earlier = (await log.read()).moves.find((move) => move.from === from);
  const copied = new Set(earlier?.hashes);

  // Without the file only administrators read anything, so rules that were copied from it must go too.
  const theirRules = await target.documents.read(RULES);
  if (!texts.has(RULES) && theirRules && copied.has(hashOf(theirRules.text))) texts.set(RULES, NO_RULES_TEXT);

  function outcomeOf(name: DocumentName, theirs: string | undefined): CopyResult {
    const ours = texts.get(name) as string;
    if (theirs === ours) return "unchanged";
    if (theirs === undefined || copied.has(hashOf(theirs))) return "copied";
    if (keeps || copied.has(hashOf(ours))) return "kept";
    const compare = `compare them with \`dowse cluster get ${name === LIST ? "repositories" : "rules"}\``;
    const remedy = `${compare}, then leave the cluster's as it is with --keep, or choose another DOWSE_OPENSEARCH_PREFIX`;
    const places = `${target.documents.placeOf(name)} in the cluster differs from ${source.documents.placeOf(name)}`;
    throw badArgument(`${places}; ${remedy}`);
  }
  const outcomes = new Map<DocumentName, CopyResult>();
  for (const name of texts.keys()) outcomes.set(name, outcomeOf(name, (await target.documents.read(name))?.text));

  // The catalog comes before the list and the bindings before the rules, or a running server would make its own.
  if (!earlier && outcomes.get(LIST) !== "kept") {
    const taken = new Set((await target.catalog()).map(({ name }) => name.toLowerCase()));
    await target.clusterCatalog?.adopt(catalog.filter(({ name }) => !taken.has(name.toLowerCase())));
  }
  await bindingsIn(target.documents).update((data) => ({ bindings: mergeBindings(data.bindings, bindings) }));
  for (const [name, text] of texts) {
    await target.documents.update(name, (theirs) => (outcomeOf(name, theirs?.text) === "copied" ? text : undefined));
  }
  await adoptCredentials(target, credentials, copied);
  const ids = new Set(catalog.map(({ id }) => id));
  if (earlier && target.clusterCatalog && outcomes.get(LIST) !== "kept") {
    const { unlist } = await import("../corpus/cluster/cluster-store.ts");
    await unlist(target.clusterCatalog, ({ id }) => !ids.has(id) && copied.has(hashOf(id)), {});
  }

  const { tokens, sessions } = credentials;
  const hashes = [...[...texts.values(), ...ids].map(hashOf), ...[...tokens, ...sessions].map(({ hash }) => hash)];
  await log.update(({ moves }) => ({ moves: [...moves.filter((move) => move.from !== from), { from, hashes }] }));
  const [list, rules] = [outcomes.get(LIST) as CopyResult, outcomes.get(RULES)];
  return { list, rules, repositories: catalog.length, tokens: tokens.length, sessions: sessions.length };
}

function mergeCredentials<Item extends StoredToken | StoredSession>(
  own: readonly Item[],
  given: readonly Item[],
  copied: ReadonlySet<string>,
): Item[] {
  const [ownHashes, givenHashes] = [own, given].map((items) => new Set(items.map(({ hash }) => hash)));
  return [
    ...own.filter(({ hash }) => givenHashes.has(hash) || !copied.has(hash)),
    ...given.filter(({ hash }) => !ownHashes.has(hash) && !copied.has(hash)),
  ];
}

/** Keeps one record of each person: the one with the provider's most recent answer. */
function latestRecords(people: readonly Person[]): Person[] {
  const heardAt = (person: Person): number => person.refusedAt ?? confirmedAtOf(person);
  const sorted = people.toSorted((a, b) => heardAt(a) - heardAt(b));
  return [...new Map(sorted.map((person) => [personIdOf(person), person])).values()];
}

/**
 * Adds another installation's credentials. `copied` has the hashes that an earlier move copied: those that either side
 * has revoked since stay revoked.
 */
async function adoptCredentials(
  target: Installation,
  given: CredentialRecords,
  copied: ReadonlySet<string>,
): Promise<void> {
  const shards = shardsOf(target);
  const identityIds = new Map(given.tokens.map((token) => [token.id, identityIdOf(token)]));
  const ids = [...given.people.map(personIdOf), ...identityIds.keys(), ...given.sessions.map(({ of }) => of)];
  const shardsById = new Map(ids.map((id) => [id, shardFor(shards, identityIds.get(id) ?? id)]));
  for (const shard of shards) {
    const people = given.people.filter((person) => shardsById.get(personIdOf(person)) === shard);
    const tokens = given.tokens.filter(({ id }) => shardsById.get(id) === shard);
    const sessions = given.sessions.filter(({ of }) => shardsById.get(of) === shard);
    await shard.update((own) => ({
      people: latestRecords([...people, ...own.people]),
      tokens: mergeCredentials(own.tokens, tokens, copied),
      sessions: mergeCredentials(own.sessions, sessions, copied),
    }));
  }
}
