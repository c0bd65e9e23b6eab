import { expect, test } from "vitest";
import { Searcher, TextBuffer } from "../../../src/ops/grep/searcher.ts";
import { MATCHING_LINES } from "../../../src/ops/grep/sink.ts";
import { Submatches } from "../../../src/ops/grep/submatches.ts";

test.each([
  { encoding: "auto", isLive: false },
  { encoding: "auto", isLive: true },
  { encoding: "latin1", isLive: false },
])("a long stream is searched in a small buffer with %j", async ({ encoding, isLive }) => {
  const piece = Buffer.from(`${"a line of d\xe9j\xe0 vu\n".repeat(14_000)}hit\n`, "latin1");
  const lines = [];
  const sink = { matched: (_bytes, _start, _end, line) => lines.push(line) > 0, context: () => true, gap() {} };
  const text = new TextBuffer(encoding);
  const reading = { atNul: "stop", isMapped: false, isLive };
  const searcher = new Searcher(
    new Submatches({ sources: ["hit"] }),
    { ...MATCHING_LINES, before: 2 },
    reading,
    text,
    sink,
  );
  await searcher.consume(Array(60).fill(piece));
  expect(lines).toEqual(Array.from({ length: 60 }, (_, i) => 14_001 * (i + 1)));
  expect(text.bytes.length).toBeLessThan(2 * 2 ** 20);
});
