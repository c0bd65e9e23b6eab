import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { astGrepPath } from "./ast-grep.ts";
import { geometricMean, median, rounded, type Workbench } from "./workbench.ts";

const OWN_ROUNDS = 3;
/** A language is measured if it has this share of the files. */
const MIN_SHARE = 0.05;

/** Patterns and replacements, by the extension of a language's files. */
const CASES: Readonly<Record<string, readonly (readonly [string, string])[]>> = {
  c: [
    ["$X = kmalloc($A, GFP_ATOMIC)", "$X = kzalloc($A, GFP_ATOMIC)"],
    ["return ERR_PTR(-EOVERFLOW);", "return ERR_PTR(-ERANGE);"],
  ],
  go: [
    ["strings.Replace($S, $A, $B, -1)", "strings.ReplaceAll($S, $A, $B)"],
    ["defer $M.RUnlock()", "defer $M.Unlock()"],
    ["errors.Is($E, io.EOF)", "$E == io.EOF"],
  ],
};

function digestOf({ tree, paths }: Workbench): string {
  const hash = createHash("sha1");
  for (const path of paths) hash.update(readFileSync(join(tree, path)));
  return hash.digest("hex");
}

/** ast-grep goes last and writes. If it writes the same bytes, dowse's diff reverts that. */
function measure(bench: Workbench, original: string, language: string, [pattern, replacement]: readonly string[]) {
  const args = ["rewrite", "--lang", language, pattern, replacement];
  const previews = Array.from({ length: OWN_ROUNDS }, () => bench.dowse(args));
  const write = bench.dowse([...args, "--write", "--json"]);
  const { edits, files } = JSON.parse(write.stdout.toString());
  const written = digestOf(bench);
  const undo = edits > 0 ? bench.dowse(["rewrite", "--undo"]) : undefined;
  const isRestored = digestOf(bench) === original;
  const peer = bench.run(astGrepPath, ["run", "-l", language, "-p", pattern, "-r", replacement, "--update-all"]);
  const isSame = digestOf(bench) === written;
  const patch = join(bench.scratch, "rewrite.patch");
  writeFileSync(patch, previews[0].stdout);
  bench.run("git", ["apply", "--reverse", patch]);
  return {
    name: `${language}: ${pattern}`.slice(0, 40),
    edits,
    files: files.length,
    right: isRestored && isSame && digestOf(bench) === original,
    "ast-grep": rounded(peer.ms),
    diff: rounded(median(previews.map(({ ms }) => ms))),
    write: rounded(write.ms),
    undo: undo && rounded(undo.ms),
  };
}

/** Times `rewrite` as a command beside ast-grep's, and returns whether both left the same bytes, and `--undo` the old ones. */
export function measureRewriting(bench: Workbench): boolean {
  const shareOf = (language: string): number =>
    bench.paths.filter((path) => path.endsWith(`.${language}`)).length / bench.paths.length;
  const original = digestOf(bench);
  const rows = Object.entries(CASES)
    .filter(([language]) => shareOf(language) >= MIN_SHARE)
    .flatMap(([language, cases]) => cases.map((item) => measure(bench, original, language, item)));
  if (rows.length === 0) return true;
  console.log(`\nrewrite: ms as a command. The diff is the median of ${OWN_ROUNDS}, and the others are one run`);
  console.table(rows);
  for (const way of ["diff", "write"] as const) {
    const speedUp = geometricMean(rows.map((row) => row["ast-grep"] / row[way]));
    console.log(`The ${way} is ${rounded(speedUp)} times as fast as ast-grep in the geometric mean`);
  }
  return rows.every(({ right }) => right);
}
