// Zoekt's JSON API over loopback, beside the same question in dowse's syntax through the library.
import type { Samples } from "./samples.ts";
import { startServer } from "./serving.ts";
import { median, rounded, timed, type Workbench } from "./workbench.ts";

const NAMES = 60;
/** Both sides first answer so many others, untimed: a server has run for a while, and has its code compiled. */
const WARMING_NAMES = 100;
const PAGE = 10;
/** About as many lines as the library's page has. */
const Opts = { ChunkMatches: true, MaxDocDisplayCount: PAGE, MaxMatchDisplayCount: 3 * PAGE };

/** Each kind of query about a name: in Zoekt's syntax, and in dowse's. */
const KINDS: Record<string, (name: string) => [string, string]> = {
  name: (name) => [`${name} case:no`, name],
  "with a filter": (name) => [`${name} -file:test case:no`, `${name} -path:/test/`],
  regex: (name) => [`${name.slice(0, 6)}[a-z]+\\( case:no`, `/${name.slice(0, 6)}[a-z]+\\(/`],
  symbol: (name) => [`sym:${name} case:no`, `sym:${name}`],
  // Only Zoekt's may span lines, so it does more, and may find more.
  "regex with \\s": (name) => [`${name}\\s*[^\\s] case:no`, `/${name}\\s*[^\\s]/`],
};

/** False if the two disagree on how many files match. */
export async function measureZoekt(bench: Workbench, samples: Samples): Promise<boolean> {
  const [server, dowse] = await Promise.all([startServer(bench.home, [bench.tree]), bench.open({})]);
  const { names } = samples;
  const rows: Record<string, Record<string, number>> = {};
  try {
    for (const [kind, queriesOf] of Object.entries(KINDS)) {
      const times: [library: number, api: number][] = [];
      let differ = 0;
      for (let i = -WARMING_NAMES; i < NAMES; i++) {
        const [Q, query] = queriesOf(samples.pick(names));
        const direct = await timed(() => dowse.search(query, { dir: bench.tree, limit: PAGE, exact: true }));
        const served = await timed(() => server.post("api/search", { Q, Opts }));
        if (i >= 0) times.push([direct.ms, served.ms]);
        const more = served.result.Result.FileCount - direct.result.total.direct;
        if (Q.includes("\\s") ? more < 0 : more !== 0) differ++;
      }
      const middle = (of: (pair: [number, number]) => number): number => rounded(median(times.map(of)));
      rows[kind] = {
        library: middle(([a]) => a),
        API: middle(([, b]) => b),
        "API adds": middle(([a, b]) => b - a),
        differ,
      };
    }
  } finally {
    await Promise.all([server.stop(), dowse.close()]);
  }
  console.log("\nZoekt's API: a page of ten, medians in ms");
  console.table(rows);
  return Object.values(rows).every(({ differ }) => differ === 0);
}
