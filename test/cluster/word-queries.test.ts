import { expect, test } from "vitest";
import { queryOfWord } from "../../src/store/opensearch/read/word-queries.ts";
import { EditDistance } from "../../src/text/edit-distance.ts";

const wordsOf = (length) =>
  length === 0 ? [""] : wordsOf(length - 1).flatMap((word) => [..."abcx"].map((char) => word + char));

// The regex has only groups, alternatives, dots and stars, which Lucene and JavaScript read alike.
test.each(["abca", "abcab", "aabcc", "bacbac"])("the regex for a prefix admits all keys that start near %s", (key) => {
  const words = [2, 3, 4, 5, 6, 7].flatMap(wordsOf);
  for (const edits of [1, 2]) {
    const regex = new RegExp(`^${queryOfWord({ key, edits, isPrefix: true }).regexp.keys.value}$`);
    const distance = new EditDistance(key, edits);
    expect(words.filter((word) => distance.toStartOf(word) !== undefined && !regex.test(word))).toEqual([]);
    expect(regex.test("xxxxxxx")).toBe(false);
  }
});
