import { onTestFinished } from "vitest";
import { Dowse } from "../../../src/engine/dowse.ts";
import { tempTree } from "../../support/files.ts";

/** A tree with these files, and ways to ask an engine about it. */
export async function searcher(files) {
  const dir = tempTree(files);
  const dowse = await Dowse.open({ home: tempTree(), live: false });
  onTestFinished(() => dowse.close());
  const notices = [];
  const common = { dir, onNotice: (notice) => notices.push(notice) };
  const search = (query, options) => dowse.search(query, { ...common, ...options });
  return {
    dir,
    dowse,
    notices,
    search,
    paths: async (query, options) => (await search(query, options)).hits.map(({ path }) => path),
    files: async (query, options) => (await dowse.files(query, { ...common, ...options })).hits.map(({ path }) => path),
  };
}
