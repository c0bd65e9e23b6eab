import fc from "fast-check";
import { expect, test } from "vitest";
import { LONG_WORD_BYTES } from "../../src/model/plan.ts";
import { comparePaths } from "../../src/text/paths.ts";
import { casesOf, codePoints, keyOf } from "../../src/text/words.ts";
import { tempTree, writeFiles } from "../support/files.ts";
import { plainEditDistance } from "../support/plain-edit-distance.ts";
import { everything, openStore, placesOf } from "./support.ts";

const ASCII = [..."aaabbbcckksABCK_1"];
const ANY = [...ASCII, "é", "É", "\u212a", "ſ", "配", "𐐀"];
const gap = fc.constantFrom(" ", " ", "\n", "\n", "-", "--", "(", "“", "\u00a0", "😀", "\r\n");

function textOf(alphabet) {
  const letters = fc.constantFrom(...alphabet);
  // The kernel takes words 32 bytes at a time.
  const start = fc.constantFrom("a_long_shared_start_", "a_start_of_nine_and_20_bytes_", `wide${"_".repeat(56)}`);
  const word = fc.oneof(
    { weight: 60, arbitrary: fc.string({ unit: letters, minLength: 1, maxLength: 12 }) },
    { weight: 12, arbitrary: fc.tuple(start, fc.string({ unit: letters, maxLength: 5 })).map((both) => both.join("")) },
    { weight: 1, arbitrary: fc.string({ unit: letters, minLength: 150, maxLength: 500, size: "max" }) },
  );
  return fc.array(fc.tuple(word, gap), { minLength: 300, maxLength: 600 }).map((pairs) => pairs.flat().join(""));
}

/** Twelve files with thousands of words, in three segments. Two are equal, and one is replaced. */
async function indexed(seed, alphabet = ANY) {
  const texts = fc.sample(textOf(alphabet), { seed, numRuns: 12 });
  const root = tempTree();
  const store = await openStore(root);
  const files = {};
  let snapshot: unknown;
  for (const batch of [
    [0, 1, 2, 3],
    [4, 5, 6, 7],
    [8, 9, 10, 11],
  ]) {
    const added = Object.fromEntries(
      batch.map((n) => [`d${n % 3}/f${n % 11}.txt`.replace("d2/f0", "d0/f0"), texts[n]]),
    );
    writeFiles(root, Object.assign(added, { "copy.txt": texts[5] }));
    Object.assign(files, added);
    snapshot = await store.update();
  }
  const lines = Object.keys(files)
    .sort(comparePaths)
    .flatMap((path) => files[path].split("\n").map((line, i) => ({ place: `${path}:${i + 1}`, words: wordsOf(line) })));
  return { snapshot, lines };
}

const wordsOf = (line) => [
  ...(line.match(/[\p{L}\p{N}_]+/gu) ?? []),
  ...(line.match(/[\p{L}\p{N}_]+(-[\p{L}\p{N}_]+)+/gu) ?? []),
];

// Only blocks of ASCII are sifted by the kernel.
test.each([
  [1, ANY],
  [2, ANY],
  [3, ASCII],
  [4, ASCII],
])("the words near a key are those that a plain edit distance finds (seed %i)", async (seed, alphabet) => {
  const { snapshot, lines } = await indexed(seed, alphabet);
  const places = new Map();
  for (const { place, words } of lines) {
    for (const found of new Set(words)) places.set(found, [...(places.get(found) ?? []), place]);
  }
  const whole = [...places.keys()].filter((found) => Buffer.byteLength(found) < LONG_WORD_BYTES).sort();
  const keys = whole.map(keyOf);
  const mistype = ([key, slips]) => {
    const chars = [...key];
    for (const [at, removed, added] of slips) {
      const cut = chars.splice(at % (chars.length + 1), removed);
      chars.splice(at % (chars.length + cut.length + 1), 0, ...(removed === 2 ? cut.reverse() : added));
    }
    return chars.join("");
  };
  const slip = fc.tuple(fc.nat(40), fc.nat(2), fc.constantFrom("", "a", "x", "é"));
  const queries = fc
    .tuple(fc.constantFrom(...keys.filter((key) => key.length < 40)), fc.array(slip, { maxLength: 2 }))
    .map(mistype);
  for (const key of fc.sample(queries, { seed, numRuns: 40 })) {
    const distances = keys.map((other) =>
      Math.abs(other.length - key.length) > 4 ? 9 : plainEditDistance(key, other),
    );
    for (const limit of [0, 1, 2]) {
      const expected = whole
        .map((spelling, i) => ({ spelling, edits: distances[i], places: places.get(spelling) }))
        .filter(({ edits }) => edits <= limit)
        .sort((a, b) => a.edits - b.edits);
      const words = await snapshot.words(key, limit, everything(snapshot));
      const actual = words.map(({ spelling, edits, lines }) => ({
        spelling,
        edits,
        places: placesOf(snapshot, lines),
      }));
      expect(actual, `${key} within ${limit}`).toEqual(expected);
    }
  }
});

test.each([1, 2, 3])("a fragment finds exactly the lines that hold it, or more if anchored (seed %i)", async (seed) => {
  const { snapshot, lines } = await indexed(seed);
  const all = lines.flatMap(({ words }) => words);
  const long = all.filter((found) => found.length > 200);
  const queries = fc.record({
    source: fc.oneof(fc.constantFrom(...all), fc.constantFrom(...long)),
    start: fc.oneof(fc.constant(0), fc.nat(500)),
    length: fc.oneof(fc.integer({ min: 1, max: 6 }), fc.integer({ min: 1, max: 300 })),
    widen: fc.constantFrom("none", "case", "class"),
    startsWord: fc.boolean(),
    endsWord: fc.boolean(),
  });
  for (const { source, start, length, widen, startsWord, endsWord } of fc.sample(queries, { seed, numRuns: 250 })) {
    const points = codePoints(source);
    const chars = points.slice(start % points.length, (start % points.length) + length).map((char, i) => {
      if (widen === "class" && i % 3 !== 2 && char >= 0x41 && char <= 0x7a) return [0x41, 0x5a, 0x61, 0x7a];
      return (widen === "case" ? casesOf(char) : [char]).flatMap((one) => [one, one]);
    });
    const classOf = (set) => set.map((char, i) => `${i % 2 ? "-" : ""}\\u{${char.toString(16)}}`).join("");
    const regex = new RegExp(
      `${startsWord ? "^" : ""}${chars.map((set) => `[${classOf(set)}]`).join("")}${endsWord ? "$" : ""}`,
      "u",
    );
    const expected = lines.filter(({ words }) => words.some((found) => regex.test(found))).map(({ place }) => place);
    const plan = { kind: "fragment", chars, startsWord, endsWord };
    const actual = placesOf(snapshot, await snapshot.candidates(plan, everything(snapshot), { exact: true }));
    const isExact = !startsWord && !endsWord && chars.length <= 32;
    expect(isExact ? actual : actual.filter((place) => expected.includes(place)), String(regex)).toEqual(expected);
  }
});

test.each([1, 2])("completions are the shortest words that start near a key (seed %i)", async (seed) => {
  const { snapshot, lines } = await indexed(seed);
  const whole = [...new Set(lines.flatMap(({ words }) => words))]
    .filter((found) => Buffer.byteLength(found) < LONG_WORD_BYTES)
    .sort((a, b) => Buffer.byteLength(a) - Buffer.byteLength(b) || (a < b ? -1 : 1));
  const queries = fc.tuple(
    fc.constantFrom(...whole),
    fc.integer({ min: 3, max: 18 }),
    fc.nat(2),
    fc.constantFrom("", "x"),
  );
  for (const [source, length, limit, slip] of fc.sample(queries, { seed, numRuns: 25 })) {
    const key = [...`${slip}${keyOf(source)}abc`].slice(0, length).join("");
    const startsNear = (found) =>
      [-2, -1, 0, 1, 2].some(
        (more) => plainEditDistance(key, [...keyOf(found)].slice(0, [...key].length + more).join("")) <= limit,
      );
    const words = await snapshot.completions(key, limit, everything(snapshot), 12);
    expect(
      words.map(({ spelling }) => spelling),
      `${key} within ${limit}`,
    ).toEqual(whole.filter(startsNear).slice(0, 12));
  }
});

test("a word is found only through the rows in scope, and not through a file that was replaced", async () => {
  const root = tempTree({ "a.txt": "secret_name shared\n", "b.txt": "shared\n", "c.txt": "old_name\n" });
  const store = await openStore(root);
  await store.update();
  writeFiles(root, { "c.txt": "other\n" });
  const snapshot = await store.update();
  const spellings = async (key, scope) => (await snapshot.words(key, 2, scope)).map(({ spelling }) => spelling);
  expect(await spellings("secretname", { start: 0, end: 3 })).toEqual(["secret_name"]);
  expect(await spellings("secretname", { start: 1, end: 3 })).toEqual([]);
  expect(await spellings("secretname", { start: 0, end: 3, mask: Uint8Array.of(0, 1, 1) })).toEqual([]);
  expect(await spellings("oldname", { start: 0, end: 3 })).toEqual([]);
});
