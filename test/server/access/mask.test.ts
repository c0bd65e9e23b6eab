import fc from "fast-check";
import { expect, test } from "vitest";
import { EMAIL_MASK, maskEmails } from "../../../src/server/access/mask.ts";

test.each([
  ["Ada <ada.l+x@mail.acme.example>.", "Ada <#>."],
  ["'jürgen@bücher.example', a@b.xn--p1ai.", "'#', #."],
  ["a@b.co@c.org", "##"],
  ["lodash@4.17.21 @Override a @ b.c @scope/name x@y", "lodash@4.17.21 @Override a @ b.c @scope/name x@y"],
])("masks %s", (text, masked) => {
  expect(maskEmails(text).text).toBe(masked.replaceAll("#", EMAIL_MASK));
});

test("a highlight covers the same characters afterwards, and the whole mask of an address that it touched", () => {
  const piece = fc.constantFrom("a@b.co", "some.long.address@acme.example", "word", "😀", "@");
  const property = fc.property(fc.array(piece, { size: "small" }), fc.uniqueArray(fc.nat(90)), (pieces, cuts) => {
    const text = pieces.join(" ");
    const edges = cuts.filter((cut) => cut <= text.length).sort((a, b) => a - b);
    const highlights = edges.flatMap((edge, i) => (i % 2 ? [[edges[i - 1], edge]] : []));
    const marks = (length, ranges) =>
      Array.from({ length }, (_, i) => ranges.some(([from, to]) => from <= i && i < to));
    const before = marks(text.length, highlights);
    const expected = text.split(/( )/).flatMap((part) => {
      const own = before.splice(0, part.length);
      return part.includes(".") ? Array(EMAIL_MASK.length).fill(own.includes(true)) : own;
    });
    const masked = maskEmails(text, highlights);
    expect(marks(masked.text.length, masked.highlights)).toEqual(expected);
    expect(masked.highlights.flat()).toEqual(masked.highlights.flat().sort((a, b) => a - b));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("long lines that nearly hold addresses come through whole", () => {
  for (const text of [`${"a".repeat(2e6)}@`, "a@".repeat(1e6), `a@${"1.".repeat(1e6)}`]) {
    expect(maskEmails(text).text === text).toBe(true);
  }
});
