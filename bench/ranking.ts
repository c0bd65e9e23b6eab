import type { Samples } from "./samples.ts";
import { median, ROUNDS, rounded, timed, type Workbench } from "./workbench.ts";

const NAMES = 60;

const partsOf = (name: string): string[] => name.split(/_+|(?<=[a-z\d])(?=[A-Z])/).filter(Boolean);
const swapped = (name: string, at: number): string => name.slice(0, at) + name[at + 1] + name[at] + name.slice(at + 2);

/** Ways in which people type a name. */
export const TYPINGS: Record<string, (name: string) => string> = {
  exact: (name) => name,
  "other style": (name) =>
    partsOf(name)
      .join(name.includes("_") ? "" : "_")
      .toUpperCase(),
  spaced: (name) => partsOf(name).join(" ").toLowerCase(),
  "one typo": (name) => swapped(name, name.length >> 1),
  "two typos": (name) => `${swapped(name, 1).slice(0, -1)}q`,
};

/** Times pages of ten hits, with snippets and facets, through the library. */
export async function measureRanking(bench: Workbench, samples: Samples): Promise<void> {
  const dowse = await bench.open({ live: false });
  const options = { dir: bench.tree, limit: 10 };
  const time = async (
    queries: readonly string[],
    call: "search" | "def" | "refs" | "suggest" = "search",
  ): Promise<Record<string, number>> => {
    const times: number[] = [];
    for (const query of queries) times.push((await timed<unknown>(() => dowse[call](query, options))).ms);
    return { median: rounded(median(times)), slowest: rounded(Math.max(...times)) };
  };
  const all = samples.names;
  const rows: Record<string, Record<string, number>> = { "first query": await time([samples.pick(all)]) };
  for (const [typing, type] of Object.entries(TYPINGS)) {
    rows[typing] = await time(Array.from({ length: NAMES }, () => type(samples.pick(all))));
  }
  for (const word of samples.commonWords) rows[`the word ${word}`] = await time(Array(ROUNDS).fill(word));
  const names = Array.from({ length: NAMES }, () => samples.pick(all));
  rows.def = await time(names, "def");
  rows.refs = await time(names, "refs");
  const keystrokes = names.slice(0, 10).flatMap((name) => Array.from(name, (_, i) => name.slice(0, i + 1)));
  rows["suggest, each keystroke"] = await time(keystrokes, "suggest");
  await dowse.close();
  console.log("\nsearch: a page of ten through the library, in ms");
  console.table(rows);
}
