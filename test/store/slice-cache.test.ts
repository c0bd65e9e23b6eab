import { truncateSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { limitCaches } from "../../src/store/files/ring-cache.ts";
import { tempTree, writeFiles } from "../support/files.ts";
import { manyLines } from "../support/product.ts";
import { listingOf, openIndex, openStore } from "./support.ts";

// So small that the ring starts over many times.
limitCaches(256 << 10);

/** `wanted` has per row some pairs of a first line and the line after the last. */
function linesOf(wanted) {
  const rows = [...wanted.keys()].filter((row) => wanted[row].length > 0);
  const bounds = [0];
  for (const row of rows) bounds.push(bounds.at(-1) + wanted[row].length);
  return { rows: Uint32Array.from(rows), bounds: Uint32Array.from(bounds), ranges: Uint32Array.from(wanted.flat()) };
}

/** Each line as `row:line:offset:text`. */
async function read(snapshot, wanted) {
  const found = [];
  for await (const { bytes, bounds, rows, lines, offsets } of snapshot.read(linesOf(wanted))) {
    for (const [i, row] of rows.entries()) {
      let [line, offset] = [lines[i], offsets[i]];
      for (const text of bytes.toString("latin1", bounds[i], bounds[i + 1]).split(/(?<=\n)/)) {
        found.push(`${row}:${line++}:${offset}:${text}`);
        offset += text.length;
      }
    }
  }
  return found;
}

test("lines read the same whether they are cached, partly cached or pushed out", async () => {
  const lengths = [0, 5, 30, 30, 30, 80, 300, 3000];
  const mixed = (tag) =>
    Array.from(
      { length: 400 },
      (_, i) => `${`${tag}${i}`.padEnd(lengths[(i * i + (i >> 4)) % (i % 50 ? 6 : 8)], "x")}\n`,
    );
  const files = [mixed("a"), mixed("b"), mixed("a"), manyLines(400).split(/(?<=\n)/), Array(400).fill("\n")];
  const oracle = files.map((lines, row) =>
    lines.map((text, i) => `${row}:${i + 1}:${lines.slice(0, i).join("").length}:${text}`),
  );
  const root = tempTree();
  const store = await openStore(root);
  // Each new text gets a segment of its own, so that they all have the same line numbers.
  for (const [row, lines] of files.entries()) {
    writeFiles(root, { [row]: lines.join("") });
    await store.update();
  }
  const snapshot = await store.update();
  expect(snapshot.segments).toHaveLength(4);
  const ranges = fc
    .array(fc.tuple(fc.integer({ min: 1, max: 40 }), fc.constantFrom(1, 1, 1, 2, 9, 16, 17)), {
      maxLength: 25,
      size: "max",
    })
    .map((steps) => {
      let end = 0;
      const pairs = steps.map(([gap, count]) => {
        end += gap + count;
        return [end - count, end];
      });
      return pairs.filter(([, to]) => to <= 401).flat();
    });
  await fc.assert(
    fc.asyncProperty(fc.array(ranges, { minLength: files.length, maxLength: files.length }), async (wanted) => {
      const expected = wanted.flatMap((pairs, row) =>
        pairs.flatMap((from, i) => (i % 2 ? [] : oracle[row].slice(from - 1, pairs[i + 1] - 1))),
      );
      expect(await read(snapshot, wanted)).toEqual(expected);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a line that was read is not read from disk again, nor are its neighbours", async () => {
  const root = tempTree({ file: manyLines(5000) });
  const index = openIndex(root);
  await index.update(await listingOf(root));
  await index.commit();
  const { snapshot } = index;
  await read(snapshot, [[2001, 2002]]);
  truncateSync(snapshot.segments[0].file.path);
  expect(await read(snapshot, [[2001, 2009]])).toHaveLength(8);
  await expect(read(snapshot, [[2009, 2010]])).rejects.toThrow("is cut short");
});

test("readers that take turns get all their lines, however many parcels those fill", async () => {
  const lines = manyLines(30_000).split(/(?<=\n)/);
  const snapshot = await (await openStore(tempTree({ file: lines.join("") }))).update();
  const everyNth = (n) => Array.from({ length: lines.length / n }, (_, i) => n * i + 1);
  const readEveryNth = async (n) => {
    const found = await read(snapshot, [everyNth(n).flatMap((line) => [line, line + 1])]);
    expect(found.map((entry) => entry.replace(/^0:\d+:\d+:/, ""))).toEqual(everyNth(n).map((line) => lines[line - 1]));
  };
  await Promise.all([2, 200, 3, 300, 200, 2].map(readEveryNth));
});
