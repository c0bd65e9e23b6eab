import fc from "fast-check";
import { expect, test } from "vitest";
import { intersect, lineSet, membersOf } from "../../src/store/postings/line-set.ts";

/** Ascending numbers, whose gaps take from one to four bytes. */
const ascending = fc
  .tuple(fc.constantFrom(3, 100, 3000), fc.array(fc.tuple(fc.nat(), fc.nat(60)), { maxLength: 300, size: "max" }))
  .map(([usual, steps]) => {
    let line = -1;
    return steps.map(([step, luck]) => {
      line += 1 + (step % ([3e6, 4e4, 4e4][luck] ?? usual));
      return line;
    });
  });

const pairsOf = (numbers) => Uint32Array.from(numbers.slice(numbers.length % 2));
const holds = (ranges, line) => ranges.findLastIndex((bound) => bound <= line) % 2 === 0;

function gapsOf(lines) {
  const bytes = [];
  for (let i = 1; i < lines.length; i++) {
    for (let gap = lines[i] - lines[i - 1]; gap > 0; gap >>= 7) bytes.push(gap > 0x7f ? gap | 0x80 : gap);
  }
  return Uint8Array.from(bytes);
}

test("a set gives those of its lines that lie within its ranges, even after one was left unfinished", () => {
  const property = fc.property(fc.array(ascending), ascending, fc.boolean(), (lists, bounds, leavesOne) => {
    const within = pairsOf(bounds);
    const size = Math.max(0, ...within, ...lists.flat()) + 1;
    if (leavesOne) lineSet(size, within).addLines(within);
    const set = lineSet(size, within);
    for (const lines of lists) if (lines.length > 0) set.addGaps(lines[0], gapsOf(lines));
    const expected = [...new Set(lists.flat())].filter((line) => holds(within, line)).sort((a, b) => a - b);
    expect([...membersOf(set.finish())]).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("two lists of ranges intersect to the lines that both have", () => {
  const ranges = fc.uniqueArray(fc.nat(100), { maxLength: 30 }).map((bounds) => pairsOf(bounds.sort((a, b) => a - b)));
  const property = fc.property(ranges, ranges, (a, b) => {
    expect(membersOf(intersect(a, b))).toEqual(membersOf(a).filter((line) => holds(b, line)));
  });
  fc.assert(property, { seed: 1 });
});
