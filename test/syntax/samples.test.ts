import { describe, expect, test } from "vitest";
import { DIALECTS, dialectOf } from "../../src/syntax/dialects.ts";
import { analyseFile, samples, showDefinition, textsOf } from "./support.ts";

test("every dialect has a sample", () => {
  expect(new Set(samples.map(({ name }) => dialectOf(name)))).toEqual(new Set(DIALECTS.keys()));
});

describe.each(samples)("$name", ({ name, text }) => {
  test("has the expected outline, comments and strings", async () => {
    const { definitions, comments, strings, status } = await analyseFile(name, text);
    const report = [
      ...definitions.map(showDefinition),
      `comments: ${JSON.stringify(textsOf(comments, text))}`,
      `strings: ${JSON.stringify(textsOf(strings, text))}`,
    ];
    await expect(`${report.join("\n")}\n`).toMatchFileSnapshot(`outlines/${name}.txt`);
    expect(status).toEqual({ kind: "whole" });
  });

  test("has the same outline with CRLF, and without its last line end", async () => {
    const { definitions } = await analyseFile(name, text);
    expect((await analyseFile(name, text.toString().replaceAll("\n", "\r\n"))).definitions).toEqual(definitions);
    expect((await analyseFile(name, text.subarray(0, -1))).definitions).toEqual(definitions);
  });
});
