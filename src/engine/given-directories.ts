import { namesOf } from "../corpus/directories/directory-set.ts";
import type { CallOptions, Corpus } from "../model/corpus.ts";
import { realDirectory } from "../sources/entries.ts";
import { comparePaths } from "../text/paths.ts";
import { Dowse } from "./dowse.ts";
import type { GivenDirectory } from "./source.ts";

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
      const { root, prefix, repositories } = await dowse.cover(path, options, async (corpus) => corpus as Corpus);
      // A single directory is searched as the library searches it, under the name of its tree.
      given.push({ name: paths.length === 1 ? repositories[0].name : names[i], root, prefix });
    }
  } finally {
    await dowse.close();
  }
  return given.sort((a, b) => comparePaths(a.name, b.name));
}
