import { basename, dirname } from "node:path";
import { DowseError } from "../../model/errors.ts";
import type { CallOptions, View } from "../../model/view.ts";
import { realDirectory } from "../../sources/entries.ts";
import { comparePaths } from "../../text/paths.ts";
import { Dowse } from "../dowse.ts";
import type { GivenDirectory } from "./served.ts";

/** Their own names, or with those of their parents if two are alike. */
function namesOf(paths: readonly string[]): string[] {
  const plain = paths.map((path) => basename(path));
  if (new Set(plain).size === paths.length) return plain;
  const names = paths.map((path, i) => `${basename(dirname(path)) || "local"}/${plain[i]}`);
  const taken = names.find((name, i) => names.indexOf(name) < i);
  if (!taken) return names;
  const remedy = "add them with `dowse repo add DIR --name ORG/NAME`, and serve without directories";
  throw new DowseError("bad-argument", `two of the directories would be named ${taken}; ${remedy}`);
}

/** Indexes the text of directories, and gives them in the order of their names. */
export async function indexDirectories(
  home: string,
  dirs: readonly string[],
  options: CallOptions,
): Promise<GivenDirectory[]> {
  const paths = [...new Set(dirs.map((dir) => realDirectory(dir)))];
  const names = namesOf(paths);
  const given: GivenDirectory[] = [];
  const dowse = await Dowse.open({ home, watch: false });
  try {
    for (const [i, path] of paths.entries()) {
      await dowse.index(path, { ...options, definitions: false });
      const { root, prefix, snapshot } = await dowse.cover(path, options, async (view) => view as View);
      // A single directory is searched as the library searches it, under the name of its tree.
      given.push({ name: paths.length === 1 ? snapshot.rows.repository(0) : names[i], root, prefix });
    }
  } finally {
    await dowse.close();
  }
  return given.sort((a, b) => comparePaths(a.name, b.name));
}
