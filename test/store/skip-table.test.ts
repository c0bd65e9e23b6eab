import fc from "fast-check";
import { expect, test } from "vitest";
import { SkipTable } from "../../src/store/segment/numbers.ts";

const listAndQuestions = fc
  .constantFrom(5, 3000, 5e6)
  .chain((most) =>
    fc.tuple(fc.constant(most), fc.array(fc.nat(most), { maxLength: 200, size: "max" }), fc.array(fc.nat(most))),
  );

test("signposts find what a scan finds, among repeated, dense and sparse values", () => {
  const property = fc.property(listAndQuestions, ([most, numbers, others]) => {
    const values = Uint32Array.from(numbers).sort();
    const posts = new SkipTable(values, most);
    const asked = [-1, most, ...others, ...numbers.flatMap((number) => [number, number - 1])];
    expect(asked.map((number) => posts.lastAtMost(number))).toEqual(
      asked.map((number) => values.findLastIndex((value) => value <= number)),
    );
  });
  fc.assert(property, { seed: 1 });
});
