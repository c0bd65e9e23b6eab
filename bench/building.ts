import { statSync } from "node:fs";
import { join } from "node:path";
import { rounded, type Workbench } from "./workbench.ts";

const REPORT_PEAK = `import{isMainThread}from"node:worker_threads";if(isMainThread)process.on("exit",()=>process.stdout.write(String(process.resourceUsage().maxRSS)))`;

/** Builds the index that the other measurements use. */
export function measureBuilding(bench: Workbench): void {
  const peerIndex = join(bench.scratch, "cindex");
  const cindex = bench.run("cindex", [bench.tree], { CSEARCHINDEX: peerIndex });
  const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(REPORT_PEAK)}`;
  const build = bench.dowse(["index", "--no-definitions"], { DOWSE_DAEMON: "0", NODE_OPTIONS });
  const { bytes } = JSON.parse(bench.dowse(["status", "--json"]).stdout.toString()).indexes[0];
  const row = (ms: number, size: number): Record<string, number> => ({
    seconds: rounded(ms / 1000),
    "index MB": rounded(size / 1e6),
    "of the source": rounded(size / bench.bytes),
  });
  console.log("\nBuilding, until text is searchable");
  console.table({
    dowse: { ...row(build.ms, bytes), "peak MB": rounded((Number(build.stdout) * 1024) / 1e6) },
    ...(cindex.status === 0 ? { "cindex (stores no text)": row(cindex.ms, statSync(peerIndex).size) } : {}),
  });
  if (cindex.status !== 0) console.log("cindex is not on PATH; Debian has it in the package codesearch.");
}
