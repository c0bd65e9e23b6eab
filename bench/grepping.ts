import { join } from "node:path";
import type { GrepQuery } from "./samples.ts";
import { geometricMean, median, ROUNDS, type Run, rounded, timed, type Workbench } from "./workbench.ts";

const WAYS = ["ripgrep", "library", "command", "no daemon", "no index"] as const;
type Times = Record<(typeof WAYS)[number], number[]>;

const sortedLines = ({ stdout }: Run): string[] => stdout.toString("latin1").split("\n").slice(0, -1).sort();

/** Times each query in every way, and returns whether all answers were ripgrep's. */
export async function measureGrepping(bench: Workbench, queries: readonly GrepQuery[]): Promise<boolean> {
  const rows = queries.map((query) => ({
    ...query,
    lines: 0,
    times: Object.fromEntries(WAYS.map((way) => [way, [] as number[]])) as Times,
  }));
  const wrong = new Set<string>();
  const commands = {
    command: {},
    "no daemon": { DOWSE_DAEMON: "0" },
    "no index": { DOWSE_HOME: join(bench.scratch, "empty") },
  } as const;
  bench.dowse(["files", "--limit", "1"]);
  bench.dowse(["files", "--limit", "1"]);
  for (let round = 0; round < ROUNDS; round++) {
    for (const row of rows) {
      const args = ["-n", row.ignoreCase ? "-i" : "-s", "-e", row.pattern, "."];
      const peer = bench.ripgrep(args);
      const expected = sortedLines(peer);
      row.times.ripgrep.push(peer.ms);
      row.lines = expected.length;
      for (const way of ["command", "no daemon", "no index"] as const) {
        const run = bench.dowse(["grep", ...args], commands[way]);
        row.times[way].push(run.ms);
        if (sortedLines(run).join("\n") !== expected.join("\n")) wrong.add(`${row.pattern} (${way})`);
      }
    }
  }

  const dowse = await bench.open({ live: false });
  for (let round = 0; round < ROUNDS; round++) {
    for (const { pattern, ignoreCase, lines, times } of rows) {
      const { result, ms } = await timed(async () => {
        let count = 0;
        for await (const file of dowse.grep(pattern, { dir: bench.tree, ignoreCase })) count += file.lines.length;
        return count;
      });
      times.library.push(ms);
      if (result !== lines) wrong.add(`${pattern} (library)`);
    }
  }
  await dowse.close();

  console.log(
    `\ngrep: median of ${ROUNDS} in ms. "first" is the library's first run, which opens the index in the top row`,
  );
  console.table(
    rows.map(({ pattern, ignoreCase, lines, times }) => ({
      pattern: `${ignoreCase ? "-i " : ""}${pattern}`.slice(0, 36),
      lines,
      ...Object.fromEntries(WAYS.map((way) => [way, rounded(median(times[way]))])),
      first: rounded(times.library[0]),
    })),
  );
  const speedUps = (way: keyof Times, among: typeof rows): number[] =>
    among.map(({ times }) => median(times.ripgrep) / median(times[way]));
  const typical = rows.filter(({ isHard }) => !isHard);
  console.log("Times as fast as ripgrep");
  console.table(
    WAYS.slice(1).map((way) => ({
      way,
      "geometric mean, with a word": rounded(geometricMean(speedUps(way, typical))),
      worst: rounded(Math.min(...speedUps(way, rows))),
    })),
  );
  for (const query of wrong) console.log(`differs from ripgrep: ${query}`);
  return wrong.size === 0;
}
