import { tempTree } from "../../support/files.ts";
import { openDowse } from "../../support/product.ts";
import { store } from "../../support/store.ts";

/** A tree with these files, and ways to ask an engine about it. */
export async function searcher(files) {
  const dir = tempTree(files);
  const dowse = await openDowse({ live: false });
  if (store.newCluster) await dowse.addRepository(dir, { name: "a/b" });
  const notices = [];
  const common = { ...(store.newCluster ? { all: true } : { dir }), onNotice: (notice) => notices.push(notice) };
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
