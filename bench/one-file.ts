import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { median, rounded, type Workbench } from "./workbench.ts";

const SIZES = [10_000, 100_000];
const RUNS = 3;
const LAYOUTS = { "as lines": "\n", "as one line": "" };

interface Question {
  readonly args: readonly string[];
  /** What its output holds once for each call that it found. */
  readonly mark: string;
  /** Whether it shows a line once, however many calls that has. */
  readonly isPerLine: boolean;
}

const QUESTIONS: readonly Question[] = [
  { args: ["search", "g", "--snippets", "0"], mark: "calls.js:", isPerLine: true },
  { args: ["refs", "g"], mark: "calls.js:", isPerLine: true },
  { args: ["rewrite", "g($A)", "h($A)"], mark: "{h(", isPerLine: false },
  { args: ["rewrite", "--word", "g", "h"], mark: "{h(", isPerLine: false },
];

/** Times commands on one file of many functions, to show how they grow with it. Returns whether each found every call. */
export function measureOneFile(bench: Workbench): boolean {
  const rows: Record<string, Record<string, number>> = {};
  let isRight = true;
  for (const [layout, separator] of Object.entries(LAYOUTS)) {
    for (const size of SIZES) {
      const dir = join(bench.scratch, `${size} ${layout}`);
      const functions = Array.from({ length: size }, (_, i) => `function f${i}(){g(${i})}`);
      mkdirSync(dir);
      writeFileSync(join(dir, "calls.js"), `${functions.join(separator)}\n`);
      bench.dowse(["index"], {}, dir);
      for (const { args, mark, isPerLine } of QUESTIONS) {
        const name = `${args.join(" ")}, ${layout}`;
        const runs = Array.from({ length: RUNS }, () => bench.dowse(args, {}, dir));
        rows[name] = { ...rows[name], [`${size}, ms`]: rounded(median(runs.map(({ ms }) => ms))) };
        const found = runs[0].stdout.toString().split(mark).length - 1;
        if (found === (isPerLine && !separator ? 1 : size)) continue;
        console.log(`${name}: ${found} found among ${size} functions`);
        isRight = false;
      }
    }
  }
  console.log("\nOne file of functions, as a command");
  console.table(rows);
  return isRight;
}
