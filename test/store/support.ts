import { onTestFinished } from "vitest";
import { Pool } from "../../src/base/pool/pool.ts";
import { altered } from "../../src/corpus/access.ts";
import { LiveListing } from "../../src/sources/live-listing.ts";
import { TreeIndex } from "../../src/store/commit/tree-index.ts";
import { DiskDirectory } from "../../src/store/files/directory.ts";
import { tempTree } from "../support/files.ts";
import { openDowse } from "../support/product.ts";
import { store } from "../support/store.ts";

export const listingOf = (root) => new LiveListing(root, undefined).current();

export function openIndex(root, directory = new DiskDirectory(tempTree())) {
  const pool = new Pool();
  const index = new TreeIndex(directory, root, pool);
  onTestFinished(() => {
    index.close();
    return pool.close();
  });
  return index;
}

/** Either store for a tree. `update` gives a snapshot of the tree as it is then. */
export async function openStore(root) {
  if (!store.newCluster) {
    const index = openIndex(root);
    return {
      async update() {
        await index.update(await listingOf(root));
        return index.snapshot;
      },
    };
  }
  const [dowse, name] = [await openDowse(), "a/b"];
  await dowse.addRepository(root, { name });
  return {
    async update() {
      await dowse.syncRepositories();
      return dowse.coverAll({}, async ({ snapshot }) => {
        const paths = snapshot.rows.paths.map((path) => path.slice(name.length + 1));
        return altered(snapshot, { rows: { ...snapshot.rows, paths } });
      });
    },
  };
}

export const everything = ({ rows }) => ({ start: 0, end: rows.paths.length });

/** Each line as `path:line`. */
export function placesOf({ rows: { paths } }, { rows, bounds, ranges }) {
  return [...rows].flatMap((row, i) => {
    const places = [];
    for (let at = bounds[i]; at < bounds[i + 1]; at += 2) {
      for (let line = ranges[at]; line < ranges[at + 1]; line++) places.push(`${paths[row]}:${line}`);
    }
    return places;
  });
}

/** The stored text of every file that has any, read line by line through the snapshot. */
export async function storedTexts(snapshot) {
  const pieces = {};
  for await (const { bytes, bounds, rows } of snapshot.read(
    await snapshot.candidates({ kind: "all" }, everything(snapshot)),
  )) {
    for (const [i, row] of rows.entries()) {
      pieces[row] ??= [];
      pieces[row].push(bytes.subarray(bounds[i], bounds[i + 1]));
    }
  }
  const { rows } = snapshot;
  return Object.fromEntries(
    Object.entries(pieces).map(([row, parts]) => [
      rows.paths[row],
      Buffer.concat(parts).toString("latin1", 0, rows.size(+row)),
    ]),
  );
}
