// npm run bench -- TREE [--only SECTION,...] [--seed N] [--pattern REGEX]... [--queries TSV]... [--seconds N]
// Measures dowse beside its peers on a copy of TREE, and exits with 1 if any answer is wrong.

import { readFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { measureBuilding } from "./building.ts";
import { measureFailover } from "./cluster/failover.ts";
import { measureCluster } from "./cluster/main.ts";
import { measureGrepping } from "./grepping.ts";
import { measureOneFile } from "./one-file.ts";
import { measureProtocols } from "./protocols.ts";
import { queriesOf } from "./query-files.ts";
import { measureRanking } from "./ranking.ts";
import { measureRepositories } from "./repositories.ts";
import { measureRewriting } from "./rewriting.ts";
import { Samples } from "./samples.ts";
import { measureSaving } from "./saving.ts";
import { measureServing } from "./serving.ts";
import { measureMatching } from "./structural.ts";
import { rounded, Workbench } from "./workbench.ts";
import { measureZoekt } from "./zoekt.ts";

const SECTIONS = [
  "building",
  "ranking",
  "protocols",
  "grepping",
  "saving",
  "matching",
  "rewriting",
  "one-file",
  "repositories",
  "serving",
  "zoekt",
];
/** These install OpenSearch, and run only when they are named. */
const FURTHER_SECTIONS = ["cluster", "failover"];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: "string" },
    queries: { type: "string", multiple: true },
    seconds: { type: "string", default: "60" },
    seed: { type: "string", default: "1" },
    pattern: { type: "string", multiple: true },
  },
});
const sections = values.only?.split(",") ?? SECTIONS;
if (positionals.length !== 1 || !sections.every((section) => [...SECTIONS, ...FURTHER_SECTIONS].includes(section))) {
  console.error(
    "Usage: npm run bench -- TREE [--only SECTION,...] [--seed N] [--pattern REGEX]... [--queries TSV]... [--seconds N]",
  );
  console.error(`The sections are ${SECTIONS.join(", ")}; and only if named, ${FURTHER_SECTIONS.join(", ")}.`);
  process.exit(2);
}

function reportDaemonMemory(bench: Workbench): void {
  if (process.platform !== "linux") return;
  const pid = bench.run("pgrep", ["--newest", "dowse-daemon"]).stdout.toString().trim();
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const megabytes = (field: string): number =>
    rounded(Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) * 1.024e-3);
  console.log(`The daemon holds ${megabytes("VmRSS")} MB after all this, and held ${megabytes("VmHWM")} MB at most`);
}

const bench = new Workbench(resolve(process.env.INIT_CWD ?? ".", positionals[0]));
try {
  const peer = bench.ripgrep(["--version"]).stdout.toString().split(" (")[0];
  console.log(`${bench.paths.length} files, ${rounded(bench.bytes / 1e6)} MB`);
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}, ${peer}`);
  const samples = new Samples(bench, Number(values.seed));
  if (sections.includes("building")) measureBuilding(bench);
  else bench.dowseAlone(["index"]);
  if (sections.includes("ranking")) await measureRanking(bench, samples);
  if (sections.includes("protocols")) await measureProtocols(bench, samples);
  const queries = () => values.pattern?.map((pattern) => ({ pattern })) ?? samples.grepQueries();
  const areRight = [
    !sections.includes("grepping") || (await measureGrepping(bench, queries())),
    !sections.includes("saving") || measureSaving(bench, samples),
  ];
  if (sections.includes("grepping") || sections.includes("saving")) reportDaemonMemory(bench);
  if (sections.includes("matching")) areRight.push(measureMatching(bench));
  if (sections.includes("rewriting")) areRight.push(measureRewriting(bench));
  if (sections.includes("one-file")) areRight.push(measureOneFile(bench));
  if (sections.includes("repositories")) areRight.push(await measureRepositories(bench, samples));
  const files = values.queries?.map((file) => resolve(process.env.INIT_CWD ?? ".", file)) ?? [];
  if (sections.includes("serving"))
    areRight.push(
      await measureServing(bench, { queries: queriesOf(samples, files).searches, seconds: Number(values.seconds) }),
    );
  if (sections.includes("zoekt")) areRight.push(await measureZoekt(bench, samples));
  if (sections.includes("cluster")) areRight.push(await measureCluster(bench, samples, queriesOf(samples, files)));
  if (sections.includes("failover")) areRight.push(await measureFailover(bench));
  process.exitCode = areRight.every(Boolean) ? 0 : 1;
} finally {
  bench.close();
}
