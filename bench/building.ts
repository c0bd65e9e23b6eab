import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { median, rounded, type Workbench } from "./workbench.ts";

/** The first of them competes with the writing of the tree's copy. */
const TEXT_ROUNDS = 3;

/** Builds the index that the other measurements use. */
export function measureBuilding(bench: Workbench): void {
  const peerIndex = join(bench.scratch, "cindex");
  const row = (runs: readonly { ms: number }[], size: number): Record<string, number> => ({
    seconds: rounded(median(runs.map(({ ms }) => ms)) / 1000),
    "index MB": rounded(size / 1e6),
    "of the source": rounded(size / bench.bytes),
  });
  const ownRow = (runs: readonly { ms: number; peakMB: number }[]): Record<string, number> => {
    const { bytes, definitionBytes } = JSON.parse(bench.dowse(["status", "--json"]).stdout.toString()).indexes[0];
    return {
      ...row(runs, definitionBytes || bytes),
      "peak MB": rounded(Math.max(...runs.map(({ peakMB }) => peakMB))),
    };
  };
  const rounds = Array.from({ length: TEXT_ROUNDS }, () => {
    for (const path of [peerIndex, bench.home]) rmSync(path, { recursive: true, force: true });
    return {
      peer: bench.run("cindex", [bench.tree], { CSEARCHINDEX: peerIndex }),
      own: bench.dowseAlone(["index", "--no-definitions"]),
    };
  });
  const [text, cindex] = [ownRow(rounds.map(({ own }) => own)), rounds[0].peer];
  const tags = join(bench.scratch, "tags");
  const ctags = bench.run("ctags", ["-R", "-f", tags, "."]);
  const definitions = ownRow([bench.dowseAlone(["index"])]);
  console.log("\nBuilding");
  console.table({
    "dowse, text": text,
    ...(cindex.status === 0 && {
      "cindex, which stores no text": row(
        rounds.map(({ peer }) => peer),
        statSync(peerIndex).size,
      ),
    }),
    "dowse, definitions": definitions,
    ...(ctags.status === 0 && { "ctags -R": row([ctags], statSync(tags).size) }),
  });
  if (cindex.status !== 0) console.log("cindex is not on PATH; Debian has it in the package codesearch.");
  if (ctags.status !== 0) console.log("ctags is not on PATH; Debian has it in the package universal-ctags.");
}
