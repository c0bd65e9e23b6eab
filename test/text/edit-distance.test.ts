import fc from "fast-check";
import { expect, test } from "vitest";
import { allowedEdits, EditDistance } from "../../src/text/edit-distance.ts";
import { plainEditDistance } from "../support/plain-edit-distance.ts";

const words = fc.string({ unit: fc.constantFrom("a", "b", "c", "é", "𝐀"), maxLength: 8 });

test("agrees with the plain table, also when one measure is used for many words", () => {
  const property = fc.property(words, fc.array(words), fc.nat(4), (target, others, limit) => {
    const distance = new EditDistance(target, limit);
    for (const other of others) {
      const edits = plainEditDistance(target, other);
      expect(distance.to(other)).toBe(edits <= limit ? edits : undefined);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a longer name may have more edits", () => {
  expect(["abc", "abcd", "abcde", "abcdef", "𝐀𝐀𝐀"].map(allowedEdits)).toEqual([0, 1, 1, 2, 0]);
});
