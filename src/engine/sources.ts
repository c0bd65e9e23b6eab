// Where corpora come from: one directory, several, or the named repositories.

import { basename, dirname } from "node:path";
import { DowseError } from "../base/errors.ts";
import { unionOf } from "../corpus/union.ts";
import type { ClusterSettings } from "../model/cluster.ts";
import type { CallOptions, HeldCorpus } from "../model/corpus.ts";
import { comparePaths } from "../text/paths.ts";
import type { CorpusSource } from "./ask.ts";

/** A directory that is searched as a repository of this name. */
export interface NamedDirectory {
  readonly name: string;
  readonly dir: string;
}

/** In the order of their names: their own, or with those of their parents if two are alike. */
export function namedDirectories(dirs: readonly string[]): NamedDirectory[] {
  const plain = dirs.map((dir) => basename(dir));
  const isClear = new Set(plain).size === dirs.length;
  const names = isClear ? plain : dirs.map((dir, i) => `${basename(dirname(dir)) || "local"}/${plain[i]}`);
  const taken = names.find((name, i) => names.indexOf(name) < i);
  if (!taken) return names.map((name, i) => ({ name, dir: dirs[i] })).sort((a, b) => comparePaths(a.name, b.name));
  const remedy = "add them with `dowse repo add DIR --name ORG/NAME`, and search the named repositories";
  throw new DowseError("bad-argument", `two of the directories would be named ${taken}; ${remedy}`);
}

/** The corpora, or else the first failure, and then none is held. */
async function allOpened(opening: readonly Promise<HeldCorpus>[]): Promise<HeldCorpus[]> {
  const outcomes = await Promise.allSettled(opening);
  const corpora = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? outcome.value : []));
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (!failure) return corpora;
  for (const corpus of corpora) corpus.release();
  throw failure.reason;
}

/** Directories as one corpus. They must be in the order of their names. A single one stays as it is, which costs less. */
export function directoriesSource<Directory extends { readonly name: string }>(
  directories: readonly Directory[],
  open: (directory: Directory, options: CallOptions) => Promise<HeldCorpus>,
): CorpusSource {
  const union = unionOf(directories.map(({ name }) => name));
  return async (request) => {
    const corpora = await allOpened(directories.map((directory) => open(directory, request)));
    return request.asNamed || corpora.length > 1 ? union(corpora) : corpora[0];
  };
}

/** A directory that was given to a server. */
export interface ServedDirectory {
  readonly name: string;
  /** The indexed tree that holds it, and its path there: "" or a directory and a slash. */
  readonly root: string;
  readonly prefix: string;
}

/** What is served: these directories, or the named repositories if there are none. Plain data, for any thread. */
export interface ServeConfig {
  readonly home: string;
  readonly cluster?: ClusterSettings;
  readonly directories: readonly ServedDirectory[];
}
