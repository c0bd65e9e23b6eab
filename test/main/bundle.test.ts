import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { bin } from "../support/product.ts";

// V8 keeps a source with any other character in two bytes for each. esbuild escapes strings, but not comments or regexes.
test.each(["dowse.cjs", "lib/local.cjs"])("%s, which a command loads, is all ASCII", (name) => {
  expect(readFileSync(join(dirname(bin), name), "utf8").match(/^.*\P{ASCII}.*$/gmu)).toBeNull();
});
