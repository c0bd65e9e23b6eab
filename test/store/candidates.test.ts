import fc from "fast-check";
import { expect, test } from "vitest";
import { planOf } from "../../src/query/planner.ts";
import { compileMatcher } from "../../src/regex/matcher.ts";
import { tempTree, writeFiles } from "../support/files.ts";
import { patterns, texts } from "../support/patterns.ts";
import { everything, openStore, placesOf } from "./support.ts";

/** The matching lines of files, each matched as a whole without any index. */
function scan(files, paths, matcher) {
  return paths.flatMap((path) => {
    const found = matcher.matchingLines(files[path], 0, files[path].length);
    return Array.from({ length: found.length / 3 }, (_, i) => `${path}:${found[3 * i + 2] + 1}@${found[3 * i]}`);
  });
}

test.each([1, 2, 3])("whatever the regex and the scope, the index finds what a scan does (seed %i)", async (seed) => {
  const root = tempTree();
  const store = await openStore(root);
  const files = {};
  let snapshot: unknown;
  for (const [round, count] of [60, 20, 5].entries()) {
    const samples = fc.sample(texts(), { seed: 10 * seed + round, numRuns: count });
    const added = Object.fromEntries(samples.map((text, n) => [`f${(n * (round + 1)) % 70}`, text]));
    writeFiles(root, added);
    Object.assign(files, added);
    snapshot = await store.update();
  }
  const { paths } = snapshot.rows;
  const scopes = fc.oneof(
    fc.constant(everything(snapshot)),
    fc.record({
      start: fc.nat(30),
      end: fc.integer({ min: 30, max: 60 }),
      mask: fc.uint8Array({ minLength: 70, max: 1 }),
    }),
  );
  let narrowed = 0;
  const property = fc.asyncProperty(patterns, scopes, fc.boolean(), async (pattern, scope, exact) => {
    const matcher = compileMatcher(pattern);
    const inScope = paths.filter((_, row) => row >= scope.start && row < scope.end && scope.mask?.[row] !== 0);
    const candidates = await snapshot.candidates(planOf(matcher), scope, { exact });
    const found = [];
    for await (const { rows, lines, offsets } of snapshot.read(candidates, { matching: pattern })) {
      found.push(...Array.from(rows, (row, i) => `${paths[row]}:${lines[i]}@${offsets[i]}`));
    }
    expect(found).toEqual(scan(files, inScope, matcher));
    const all = await snapshot.candidates({ kind: "all" }, scope);
    if (placesOf(snapshot, candidates).length < placesOf(snapshot, all).length) narrowed++;
  });
  await fc.assert(property, { seed, numRuns: 150 });
  expect(narrowed).toBeGreaterThan(25);
});

test("punctuation, long lines and text beyond ASCII rule out the blocks that lack them", async () => {
  const filler = "plain(words);\n".repeat(2000);
  const root = tempTree({
    text: ["f() { \t};", "x".repeat(400), "“"].map((line) => `${filler}${line}\n`).join("") + filler,
  });
  const snapshot = await (await openStore(root)).update();
  for (const [source, line] of [
    [String.raw`\{\s*\}`, 2001],
    ["^.{400,}$", 4002],
    [String.raw`[^\x00-\x7f]`, 6003],
  ]) {
    const places = placesOf(
      snapshot,
      await snapshot.candidates(planOf(compileMatcher({ sources: [source] })), everything(snapshot)),
    );
    expect(places).toContain(`text:${line}`);
    expect(places.length).toBeLessThan(400);
  }
});
