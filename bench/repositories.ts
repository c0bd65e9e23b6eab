// The tree as named repositories: dealt into many, with twenty branches, and after a commit.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { DirectoryOptions, Dowse } from "../src/main/library.ts";
import { commit, deal, GIT_ENV, makeWhole } from "./remotes.ts";
import type { Samples } from "./samples.ts";
import { geometricMean, median, ROUNDS, rounded, timed, type Workbench } from "./workbench.ts";

const BRANCHES = 20;
const CHANGED_SHARE = 0.01;
const NAMES = 20;

/** The change that adds a line to a file. */
function edit({ tree }: Workbench, path: string, line: string): Buffer {
  const text = Buffer.concat([readFileSync(join(tree, path)), Buffer.from(`\n${line}\n`)]);
  return Buffer.concat([Buffer.from(`M 100644 inline ${JSON.stringify(path)}\ndata ${text.length}\n`), text]);
}

/** A home whose list has these repositories, with all their branches. */
function homeWith(bench: Workbench, name: string, gitDirs: readonly string[]): Record<string, string> {
  const home = join(bench.scratch, name);
  mkdirSync(home, { mode: 0o700 });
  const repositories = gitDirs.map((gitDir, i) => ({ git: gitDir, name: `org${i % 10}/part${i}`, branches: "*" }));
  writeFileSync(join(home, "repositories.yaml"), JSON.stringify({ version: 1, repositories }));
  return { ...GIT_ENV, DOWSE_HOME: home, DOWSE_DAEMON: "0" };
}

/** A question, whose answer is a count. */
type Question = (dowse: Dowse, where: DirectoryOptions) => Promise<number>;

function questionsOf(samples: Samples): Record<string, Question[]> {
  const all = samples.names;
  const names = Array.from({ length: NAMES }, () => samples.pick(all));
  const paging = (call: "search" | "def" | "refs", queries: readonly string[]): Question[] =>
    queries.map((query) => async (dowse, where) => {
      const { total } = await dowse[call](query, { ...where, limit: 10 });
      return total.direct + (total.typo ?? 0);
    });
  const grep = samples.grepQueries().map(
    ({ pattern, ignoreCase }): Question =>
      async (dowse, where) => {
        let lines = 0;
        for await (const file of dowse.grep(pattern, { ...where, ignoreCase })) lines += file.lines.length;
        return lines;
      },
  );
  return {
    grep,
    search: paging("search", names),
    "search, a typo": paging(
      "search",
      names.map((name) => `${name.slice(0, -1)}q`),
    ),
    "search, a common word": paging("search", samples.commonWords),
    def: paging("def", names),
    refs: paging("refs", names),
  };
}

/** Times the same questions over the one tree and over its parts. Returns whether their answers agree. */
async function compareQueries(bench: Workbench, samples: Samples, home: string): Promise<boolean> {
  const sides = [
    { dowse: await bench.open({ live: false }), where: { dir: bench.tree } },
    { dowse: await bench.open({ home }), where: { all: true } },
  ];
  const openFiles: number[] = [];
  for (const { dowse, where } of sides) {
    const before = readdirSync("/dev/fd").length;
    await dowse.def(samples.names[0], where);
    openFiles.push(readdirSync("/dev/fd").length - before);
  }
  let isRight = true;
  const table: Record<string, Record<string, number>> = {};
  for (const [kind, questions] of Object.entries(questionsOf(samples))) {
    const medians: number[][] = [];
    for (const ask of questions) {
      const [times, answers] = [sides.map((): number[] => []), new Set<number>()];
      for (let round = 0; round < ROUNDS; round++) {
        for (const [side, { dowse, where }] of sides.entries()) {
          const { result, ms } = await timed(() => ask(dowse, where));
          times[side].push(ms);
          answers.add(result);
        }
      }
      isRight &&= answers.size === 1;
      medians.push(times.map(median));
    }
    const [one, many] = sides.map((_, side) => geometricMean(medians.map((pair) => pair[side])));
    const worst = Math.max(...medians.map(([a, b]) => b / a));
    table[kind] = {
      "one tree": rounded(one),
      repositories: rounded(many),
      ratio: rounded(many / one),
      "worst ratio": rounded(worst),
    };
  }
  for (const { dowse } of sides) await dowse.close();
  console.log("Queries through the library: geometric means in ms");
  console.table(table);
  console.log(`Open files: ${openFiles[0]} for the one tree, ${openFiles[1]} for the repositories`);
  if (!isRight) console.log("the repositories and the one tree gave different answers");
  return isRight;
}

async function measureMany(bench: Workbench, samples: Samples, gitDirs: readonly string[]): Promise<boolean> {
  const variables = homeWith(bench, "many", gitDirs);
  const report = (what: string, { ms, peakMB }: { ms: number; peakMB: number }): void =>
    console.log(`${what}: ${rounded(ms / 1000)} s, ${rounded(peakMB)} MB at most`);
  console.log(`\nThe tree dealt into ${gitDirs.length} repositories`);
  report("First sync", bench.dowseAlone(["repo", "sync"], variables));
  report("Sync with no change", bench.dowseAlone(["repo", "sync"], variables));
  bench.dowseAlone(["index"]);
  const search = ["search", samples.names[0]];
  report("A search of the one tree, without a daemon", bench.dowseAlone(search));
  report("A search of the repositories, without a daemon", bench.dowseAlone([...search, "--all"], variables));
  return compareQueries(bench, samples, variables.DOWSE_HOME);
}

/** Times `repo sync` after commits of one file. Returns whether each was seen. */
function measureSyncing(
  bench: Workbench,
  samples: Samples,
  whole: string,
  variables: Record<string, string>,
  when: string,
): boolean {
  const times: number[] = [];
  let isRight = true;
  while (times.length < ROUNDS) {
    const path = samples.pick(bench.paths);
    if (readFileSync(join(bench.tree, path)).includes(0)) continue;
    const line = `committed ${when} ${times.length} qzx`;
    commit(whole, "main", [edit(bench, path, line)], true);
    times.push(bench.dowse(["repo", "sync"], variables).ms);
    isRight &&= bench.dowse(["grep", "--all", "-q", line], variables).status === 0;
  }
  console.log(
    `Syncing a commit of one file ${when}, without a daemon: ${rounded(median(times))} ms, ${rounded(Math.max(...times))} ms at worst`,
  );
  if (!isRight) console.log("a commit was not seen");
  return isRight;
}

function measureWhole(bench: Workbench, samples: Samples, whole: string): boolean {
  const variables = homeWith(bench, "whole", [whole]);
  const syncedBytes = (): number => {
    bench.dowse(["repo", "sync"], variables);
    return JSON.parse(bench.dowse(["status", "--json"], variables).stdout.toString()).indexes[0].bytes;
  };
  console.log("\nThe tree as one repository");
  const one = syncedBytes();
  const isRight = measureSyncing(bench, samples, whole, variables, "with one branch");
  for (let branch = 1; branch <= BRANCHES; branch++) {
    const paths = new Set<string>();
    while (paths.size < CHANGED_SHARE * bench.paths.length) paths.add(samples.pick(bench.paths));
    commit(
      whole,
      `branch${branch}`,
      Array.from(paths, (path) => edit(bench, path, `branch ${branch}`)),
      true,
    );
  }
  const all = syncedBytes();
  const sizes = `${rounded(all / 1e6)} MB, ${rounded(all / one)} times the ${rounded(one / 1e6)} MB of one`;
  console.log(
    `The index with ${BRANCHES} branches that each differ in ${100 * CHANGED_SHARE}% of their files: ${sizes}`,
  );
  return measureSyncing(bench, samples, whole, variables, "with those branches") && isRight;
}

/** Returns whether all answers were right. */
export async function measureRepositories(bench: Workbench, samples: Samples): Promise<boolean> {
  const whole = join(bench.scratch, "whole.git");
  const parts = deal(bench, whole, makeWhole(bench, whole));
  return [await measureMany(bench, samples, parts), measureWhole(bench, samples, whole)].every(Boolean);
}
