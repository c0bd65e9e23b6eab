import fc from "fast-check";
import { expect, test } from "vitest";
import { comparePaths, pathFromBytes, pathToBytes, rangeOfPath } from "../../src/text/paths.ts";

const pieces = ["a", "-", ".", "/", "é", "～", "😀"].map((text) => Buffer.from(text));
const names = fc.array(fc.constantFrom(...pieces, Buffer.of(0xe9), Buffer.of(0xf0, 0x9f))).map(Buffer.concat);

test("any bytes survive as a path, and paths sort by the bytes of their components", () => {
  const slashFirst = (bytes) => bytes.map((byte) => (byte === 0x2f ? 0 : byte));
  const property = fc.property(names, names, (a, b) => {
    expect(pathToBytes(pathFromBytes(a))).toEqual(a);
    expect(Math.sign(comparePaths(pathFromBytes(a), pathFromBytes(b)))).toBe(
      Buffer.compare(slashFirst(a), slashFirst(b)),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a directory's range leaves out its namesakes", () => {
  const paths = ["app-x", "app/a", "app/b/c", "app2/a", "ap"].sort(comparePaths);
  const { start, end } = rangeOfPath(paths, "app");
  expect(paths.slice(start, end)).toEqual(["app/a", "app/b/c"]);
});
