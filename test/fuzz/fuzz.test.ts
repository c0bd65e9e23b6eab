import fc from "fast-check";
import { expect, test } from "vitest";
import { isLong, seed } from "../support/effort.ts";
import { placements, shapesOf, sizesFor } from "./extremes.ts";
import { inputs } from "./inputs.ts";
import { sandbox } from "./sandbox.ts";

const LONG_SCALE = Number(process.env.SCALE ?? 50);
const attempt = sandbox();

test.each(Object.keys(inputs))("%s: any input gets an answer or a clear refusal", async (subject) => {
  const [arbitrary, count] = inputs[subject];
  const numRuns = count * (isLong ? LONG_SCALE : 1);
  let refused = 0;
  const property = fc.asyncProperty(arbitrary, async (input) => {
    if (await attempt(subject, input)) refused++;
  });
  await fc.assert(property, { seed, numRuns, includeErrorInReport: true, endOnFailure: true });
  if (isLong) console.log(`${subject}: ${numRuns} inputs, ${refused} refused`);
  // Inputs that are all refused would test only the first check.
  expect(refused).toBeLessThan(numRuns);
});

test.each(isLong ? Object.keys(placements) : [])("%s: so does a huge or deeply nested one", async (subject) => {
  const faults = [];
  let count = 0;
  for (const [i, place] of placements[subject].entries()) {
    for (const size of sizesFor(subject)) {
      for (const [name, text] of shapesOf(size)) {
        const blame = ({ message }) =>
          faults.push(`${size} of ${JSON.stringify(name)} in place ${i}: ${message.slice(0, 300)}`);
        await attempt(subject, place(text)).catch(blame);
        count++;
      }
      // What is slow at one size would hang at the next.
      if (faults.length > 0) break;
    }
  }
  console.log(`${subject}: ${count} extreme inputs`, faults);
  expect(faults).toEqual([]);
});

const nested = (open, close, depth) => `${open.repeat(depth)}a${close.repeat(depth)}`;
const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join("\n");
const catalogWith = (fields) =>
  JSON.stringify({ version: 1, repositories: [{ id: "ID", name: "acme/app", ...fields }] });

test.each([
  ["an owner's URL without a web scheme", "address", "gitlab:~https://git.example/acme", /must start with https/],
  ["an endless URL", "address", "a".repeat(1e6), /more than 8192 characters/],
  ["an endless name", "access.yaml", `version: 1\npublic: ${"a".repeat(1e6)}`, /no valid name/],
  ["deep nesting", "repositories.yaml", "[".repeat(1e6), /more than 100 levels of nesting/],
  ["deep nesting", "rule file", `rule: ${nested("{not: ", "}", 5000)}`, /more than 100 levels of nesting/],
  ["a mapping without end", "access.yaml", lines(1e5, (i) => `k${i}: a`), /more than 2000 keys/],
  ["aliases without end", "access.yaml", `a: &a b\npublic:\n${lines(1e5, () => "- *a")}`, /more than 2000 aliases/],
  ["an id that is no text", "rule file", "id: { a: b }", /`id` must be given, as text/],
  [
    "a rewriter's name that is no text",
    "rule file",
    "language: js\nrule: { pattern: log($A) }\ntransform: { B: { rewrite: { source: $A, rewriters: [{ a: b }] } } }",
    /`rewriters` must be given, as text/,
  ],
  ["arguments without end", "ripgrep's configuration", "-ga\n".repeat(1e6), /more than 250000 arguments/],
  ["an endless pattern", "rule file", `language: js\nrule: { pattern: ${"a".repeat(1e5)} }`, /more than 10000/],
  ["a deep pattern", "rule file", `language: js\nrule: { pattern: ${nested("(", ")", 4900)} }`, /nested too deeply/],
  ["an endless regex", "pattern file", "a?".repeat(1e6), /more than 250000 characters/],
  ["an endless replacement", "structural pattern", ["log($A)", '"'.repeat(1e6)], /more than 30000/],
  ["a time that is none", "catalog", catalogWith({ syncedAt: 1e300 }), /not a catalog/],
  ["a directory without a path", "catalog", catalogWith({ kind: "directory" }), /not a catalog/],
])("%s is refused by name: %s", async (_, subject, input, refusal) => {
  expect(await attempt(subject, input)).toMatch(refusal);
});

test("a regex of very many optional parts is answered", async () => {
  expect(await attempt("regex", [`zq${"a?".repeat(20_000)}`, { ignoreCase: true, word: true }])).toBeUndefined();
});

test("very many globs are answered", async () => {
  expect(await attempt("ripgrep's configuration", "-g*.js\n".repeat(100_000))).toBeUndefined();
});

test("any file of an index may take the place of any other", async () => {
  for (let file = 0; file < 6; file++)
    for (const size of [file + 1, file + 2]) await attempt("index files", [{ kind: "swap", file, at: 0, size }]);
});
