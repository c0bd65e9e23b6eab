// The cluster beside the embedded index: with one copy of the tree, with ten distinct ones, and in many small parts.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { startOpenSearch } from "../../scripts/opensearch/start.ts";
import { type Queries, queriesOf } from "../query-files.ts";
import { deal, makeWhole } from "../remotes.ts";
import type { Samples } from "../samples.ts";
import type { Workbench } from "../workbench.ts";
import { measureLongList } from "./long-list.ts";
import { type Figures, Stores } from "./stores.ts";

const COPIES = 10;
/** Names of several parts. Keywords are none, so a copy still parses. */
const NAME = /\b(?=\w*(?:[a-z][A-Z]|[a-zA-Z]_[a-zA-Z]))[A-Za-z_]\w{5,}/g;

/** Each letter moves on in the alphabet. */
const shifted = (name: string, by: number): string =>
  name.replace(/[a-z]/gi, (letter) => {
    const first = letter < "a" ? 65 : 97;
    return String.fromCharCode(first + ((letter.charCodeAt(0) - first + by) % 26));
  });

/** The tree with other names, and with a last line that makes every file distinct. */
function distinctCopy({ scratch, tree, paths }: Workbench, number: number): string {
  const copy = join(scratch, `copy${number}`);
  for (const path of paths) {
    const text = readFileSync(join(tree, path), "latin1").replace(NAME, (name) => shifted(name, number));
    mkdirSync(dirname(join(copy, path)), { recursive: true });
    writeFileSync(join(copy, path), `${text}\n${" ".repeat(number)}\n`, "latin1");
  }
  return copy;
}

function print(columns: Record<string, Figures>): void {
  const names = [...new Set(Object.values(columns).flatMap(Object.keys))];
  const byFigure = (name: string): string => name.replace(/^(\w+): (.*)/, "$2 $1");
  const rowOf = (name: string) =>
    Object.fromEntries(Object.entries(columns).map(([column, figures]) => [column, figures[name]]));
  console.table(
    Object.fromEntries(names.sort((a, b) => byFigure(a).localeCompare(byFigure(b))).map((name) => [name, rowOf(name)])),
  );
}

/** Returns whether all answers were equal. */
export async function measureCluster(bench: Workbench, samples: Samples, queries: Queries): Promise<boolean> {
  const { url, kill } = await startOpenSearch({ heap: "2g" });
  try {
    const [copies, parts] = ["copies", "parts"].map((name) => new Stores(bench, url, name));
    // Java and JavaScript are both slow until they have compiled what is hot.
    const draws = Array.from({ length: 2 }, () => queriesOf(samples, []));
    const warmUp = { searches: draws.flatMap(({ searches }) => searches), greps: draws[0].greps.slice(0, 10) };
    const measure = async (stores: Stores, repositories: readonly object[]): Promise<Figures> => ({
      ...(await stores.sync(repositories)),
      ...(await stores.compare(queries, warmUp)),
    });
    const entryOf = (directory: string, i: number): object => ({ directory, name: `copies/c${i}` });
    const one = await measure(copies, [entryOf(bench.tree, 0)]);
    const others = Array.from({ length: COPIES - 1 }, (_, i) => distinctCopy(bench, i + 1));
    const ten = await measure(copies, [bench.tree, ...others].map(entryOf));
    const whole = join(bench.scratch, "dealt.git");
    const dealt = deal(bench, whole, makeWhole(bench, whole)).map((git, i) => ({ git, name: `org${i % 10}/part${i}` }));
    const many = await measure(parts, dealt);
    const again = await parts.sync(dealt);
    console.log(
      `\ncluster: one node with a heap of 2 GB on this machine; ${queries.searches.length} searches, ${queries.greps.length} regexes`,
    );
    print({ "one copy": one, [`${COPIES - 1} more`]: ten, [`one in ${dealt.length} parts`]: many });
    console.log(
      `A sync of the parts with no change: ${again["cluster: sync, s"]} s, and ${again["embedded: sync, s"]} s embedded`,
    );
    await measureLongList(bench, { url, prefix: "parts" }, queries.searches);
    console.log(`${copies.wrong + parts.wrong} answers differ`);
    return copies.wrong + parts.wrong === 0;
  } finally {
    await kill();
  }
}
