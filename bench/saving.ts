import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Samples } from "./samples.ts";
import { median, rounded, type Workbench } from "./workbench.ts";

const SAVES = 21;

/** Times a query right after a file is saved, beside the same query once more. Returns whether each save was seen. */
export function measureSaving(bench: Workbench, samples: Samples): boolean {
  const sources = bench.paths.filter((path) => statSync(join(bench.tree, path)).size < 1e6);
  const [saved, unchanged]: number[][] = [[], []];
  let isRight = true;
  while (saved.length < SAVES) {
    const file = join(bench.tree, samples.pick(sources));
    const text = readFileSync(file);
    if (text.includes(0)) continue;
    const word = `saved_${saved.length}_qzx`;
    writeFileSync(file, Buffer.concat([text, Buffer.from(`\n${word}\n`)]));
    const first = bench.dowse(["grep", "-l", word, "."]);
    isRight &&= first.status === 0;
    saved.push(first.ms);
    unchanged.push(bench.dowse(["grep", "-l", word, "."]).ms);
  }
  const [after, before] = [median(saved), median(unchanged)];
  console.log(
    `\nOne saved file, as a command: ${rounded(after)} ms, ${rounded(after - before)} ms more than unchanged`,
  );
  if (!isRight) console.log("a saved file was not seen");
  return isRight;
}
