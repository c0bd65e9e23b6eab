import { basename, dirname } from "node:path";
import { DowseError } from "../../base/errors.ts";
import type { HeldCorpus } from "../../model/corpus.ts";
import { comparePaths } from "../../text/paths.ts";
import { Union } from "../union.ts";

/** Their own names, or with those of their parents if two are alike. */
export function namesOf(paths: readonly string[]): string[] {
  const plain = paths.map((path) => basename(path));
  if (new Set(plain).size === paths.length) return plain;
  const names = paths.map((path, i) => `${basename(dirname(path)) || "local"}/${plain[i]}`);
  const taken = names.find((name, i) => names.indexOf(name) < i);
  if (!taken) return names;
  const remedy = "add them with `dowse repo add DIR --name ORG/NAME`, and search the named repositories";
  throw new DowseError("bad-argument", `two of the directories would be named ${taken}; ${remedy}`);
}

/** The corpora, or else the first failure, and then none is held. */
export async function allViews(opening: readonly Promise<HeldCorpus>[]): Promise<HeldCorpus[]> {
  const outcomes = await Promise.allSettled(opening);
  const corpora = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : []));
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (!failure) return corpora;
  for (const corpus of corpora) corpus.release();
  throw failure.reason;
}

/** Directories that are searched as one, in which each is a named repository. */
export class DirectorySet {
  /** In the order of their names. */
  readonly members: readonly { readonly name: string; readonly dir: string }[];
  readonly #union: Union;

  constructor(dirs: readonly string[]) {
    this.members = namesOf(dirs)
      .map((name, i) => ({ name, dir: dirs[i] }))
      .sort((a, b) => comparePaths(a.name, b.name));
    this.#union = new Union(this.members.map(({ name }) => name));
  }

  async view(viewOf: (dir: string) => Promise<HeldCorpus>): Promise<HeldCorpus> {
    return this.#union.of(await allViews(this.members.map(({ dir }) => viewOf(dir))));
  }
}
