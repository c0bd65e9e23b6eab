import { expect, test } from "vitest";
import { segmentsInMemory } from "../../src/store/build/segment-series.ts";
import { everyWord } from "../../src/store/lookup/every-word.ts";
import { hashOf } from "../../src/store/segment/hashes.ts";

test("a segment gives every word with its lines", async () => {
  const count = 20_000;
  const text = Buffer.from(Array.from({ length: count }, (_, i) => `w${i} ${i % 2 ? "Odd" : "größe"}\n`).join(""));
  const [segment] = await segmentsInMemory((contents) => contents.add(hashOf(text), text));
  const words = new Map([...everyWord(segment)].flat().map(({ spelling, lines }) => [spelling, [...lines]]));
  expect(words.size).toBe(count + 2);
  expect(words.get("w12345")).toEqual([12_345, 12_346]);
  expect(words.get("größe")).toEqual(Array.from({ length: count }, (_, i) => i));
});
