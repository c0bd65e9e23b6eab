import { statSync } from "node:fs";
import { join } from "node:path";
import { rounded, type Workbench } from "./workbench.ts";

/** Builds the index that the other measurements use. */
export function measureBuilding(bench: Workbench): void {
  const peerIndex = join(bench.scratch, "cindex");
  const cindex = bench.run("cindex", [bench.tree], { CSEARCHINDEX: peerIndex });
  const measured = (args: string[]): Record<string, number> => {
    const run = bench.dowseAlone(args);
    const { bytes, definitionBytes } = JSON.parse(bench.dowse(["status", "--json"]).stdout.toString()).indexes[0];
    return { ...row(run.ms, definitionBytes || bytes), "peak MB": rounded(run.peakMB) };
  };
  const row = (ms: number, size: number): Record<string, number> => ({
    seconds: rounded(ms / 1000),
    "index MB": rounded(size / 1e6),
    "of the source": rounded(size / bench.bytes),
  });
  const text = measured(["index", "--no-definitions"]);
  const tags = join(bench.scratch, "tags");
  const ctags = bench.run("ctags", ["-R", "-f", tags, "."]);
  const definitions = measured(["index"]);
  console.log("\nBuilding");
  console.table({
    "dowse, text": text,
    ...(cindex.status === 0 && { "cindex, which stores no text": row(cindex.ms, statSync(peerIndex).size) }),
    "dowse, definitions": definitions,
    ...(ctags.status === 0 && { "ctags -R": row(ctags.ms, statSync(tags).size) }),
  });
  if (cindex.status !== 0) console.log("cindex is not on PATH; Debian has it in the package codesearch.");
  if (ctags.status !== 0) console.log("ctags is not on PATH; Debian has it in the package universal-ctags.");
}
