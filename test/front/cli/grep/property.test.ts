import fc from "fast-check";
import { test } from "vitest";
import { tempTree, writeFiles } from "../../../support/files.ts";
import { expectAsRipgrep, openEngine, unindexed } from "../../../support/grep.ts";

const FLAGS =
  `-i -w -x -v -n -N -b -o -c -l -q -0 -I -a -U --column --vimgrep --heading --trim --crlf --passthru --json --stats --binary
  --count-matches --include-zero --files-without-match --color=always --colors=highlight:bg:blue --colors=match:none --hidden
  --max-columns-preview -M6 -m1 -m2 -A1 -A2 -B1 -B2 -C1 -r<$0> -r$1 --stop-on-nonmatch --no-context-separator --sortr=path`.split(
    /\s+/,
  );
const PATTERNS = ["ab", "(a)b|c", "b+", "^a", "c$", "é", "\\w+ \\w+", "b\\s+a", "c\\s*", "x*", "\\bab\\b", "-"];

const text = fc
  .array(fc.constantFrom("ab", "ab", "c", "abc", "B", "é", " ", "  ", "-", "\n", "\n", "\n", "\n", "\r\n"), {
    maxLength: 30,
    size: "max",
  })
  .map((pieces) => pieces.join(""));
// Versions of ripgrep 15 disagree on a binary file with a line end in its first three bytes.
const content = fc.oneof(
  { weight: 8, arbitrary: text },
  fc.tuple(text, text).map((halves) => `abc${halves.join("\0")}`),
);
const tree = fc.record({ "a.txt": content, "b/c.txt": content, "b/.d": content, e: content });
const query = fc.tuple(
  fc.subarray(FLAGS, { maxLength: 5 }).chain((flags) => fc.shuffledSubarray(flags, { minLength: flags.length })),
  fc.constantFrom(...PATTERNS),
  fc.constantFrom([], [], ["a.txt"], ["e", "b"]),
);

const [indexed, outdated] = [await openEngine(), await openEngine()];

test("any flags print what ripgrep prints", async () => {
  for (const [seed, files] of fc.sample(tree, { seed: 1, numRuns: 12 }).entries()) {
    const cwd = tempTree({ ...files, "b/c.txt": "ab c\n" });
    await outdated.index(cwd);
    writeFiles(cwd, { "b/c.txt": files["b/c.txt"] });
    await indexed.index(cwd);
    const engines = [unindexed, indexed, outdated];
    const agrees = fc.asyncProperty(query, ([flags, pattern, paths]) =>
      expectAsRipgrep([...flags, "-e", pattern, ...paths], { cwd, engines }),
    );
    await fc.assert(agrees, { seed, numRuns: 30 });
  }
});
