// The same repositories in the embedded index and in a cluster, and the same questions to both.
import { join } from "node:path";
import { withInstallation } from "../../src/corpus/installation.ts";
import type { Dowse, OpenOptions } from "../../src/main/library.ts";
import type { Queries } from "../query-files.ts";
import { GIT_ENV } from "../remotes.ts";
import { geometricMean, median, rounded, timed, type Workbench } from "../workbench.ts";

const NEW_PROCESS_QUERIES = 15;
const all = { all: true };

type Question = (dowse: Dowse) => Promise<unknown>;
export type Figures = Record<string, number>;

async function linesOf(files: AsyncIterable<object>): Promise<object[]> {
  const found: object[] = [];
  for await (const file of files) found.push(file);
  return found;
}

export class Stores {
  readonly #bench: Workbench;
  readonly #url: string;
  readonly #name: string;
  readonly #sides: Record<"embedded" | "cluster", OpenOptions & { readonly home: string }>;
  /** How many answers have differed. */
  wrong = 0;

  constructor(bench: Workbench, url: string, name: string) {
    this.#bench = bench;
    this.#url = url;
    this.#name = name;
    this.#sides = {
      embedded: { home: join(bench.scratch, `${name}-embedded`), cluster: null },
      cluster: { home: join(bench.scratch, `${name}-indexer`), cluster: { url, prefix: name } },
    };
  }

  /** Lists these repositories and syncs them. Gives the seconds that took, and the size of the whole index afterwards. */
  async sync(repositories: readonly object[]): Promise<Figures> {
    const figures: Figures = {};
    for (const [side, { home, cluster }] of Object.entries(this.#sides)) {
      await withInstallation(home, cluster ?? undefined, ({ documents }) =>
        documents.update("repositories.yaml", () => JSON.stringify({ version: 1, repositories })),
      );
      const variables = {
        ...GIT_ENV,
        DOWSE_HOME: home,
        DOWSE_OPENSEARCH_URL: cluster?.url ?? "",
        DOWSE_OPENSEARCH_PREFIX: this.#name,
      };
      const { ms, peakMB } = this.#bench.dowseAlone(["repo", "sync"], variables);
      if (cluster)
        await fetch(`${this.#url}/${this.#name}-*/_refresh`).then(() => fetch(`${this.#url}/${this.#name}-*/_flush`));
      const status = this.#bench.dowse(["status", "--json"], { ...variables, DOWSE_DAEMON: "0" });
      figures[`${side}: sync, s`] = rounded(ms / 1000);
      figures[`${side}: its memory, MB`] = rounded(peakMB);
      figures[`${side}: index, MB`] = rounded(JSON.parse(status.stdout.toString()).indexes.at(-1).bytes / 1e6);
    }
    return figures;
  }

  /** Times each question once on each side, in turns, after `warmUp` has been asked. */
  async compare({ searches, greps }: Queries, warmUp: Queries): Promise<Figures> {
    const pages = (queries: readonly string[]) =>
      queries.map(
        (query): Question =>
          (dowse) =>
            dowse.search(query, { ...all, limit: 10, explain: true }),
      );
    const lines = (queries: Queries["greps"]) =>
      queries.map(
        ({ pattern, ignoreCase }): Question =>
          (dowse) =>
            linesOf(dowse.grep(pattern, { ...all, ignoreCase })),
      );
    const open = (side: "embedded" | "cluster"): Promise<Dowse> => this.#bench.open(this.#sides[side]);
    const kept = { embedded: await open("embedded"), cluster: await open("cluster") };
    const askKept = (side: keyof typeof kept, ask: Question): Promise<unknown> => ask(kept[side]);
    const askNew = (side: keyof typeof kept, ask: Question): Promise<unknown> =>
      open(side).then((dowse) => ask(dowse).finally(() => dowse.close()));
    await this.#time([...pages(warmUp.searches), ...lines(warmUp.greps)], askKept);
    const [ofPages, ofLines] = [await this.#time(pages(searches), askKept), await this.#time(lines(greps), askKept)];
    await Promise.all(Object.values(kept).map((dowse) => dowse.close()));
    const ofFirst = await this.#time(pages(searches.slice(0, NEW_PROCESS_QUERIES)), askNew);
    return Object.fromEntries(
      (["embedded", "cluster"] as const).flatMap((side) => [
        [`${side}: a page, median ms`, rounded(median(ofPages[side]))],
        [`${side}: the slowest page, ms`, rounded(Math.max(...ofPages[side]))],
        [`${side}: a page with nothing open, median ms`, rounded(median(ofFirst[side]))],
        [`${side}: grep, geometric mean ms`, rounded(geometricMean(ofLines[side]))],
        [`${side}: the slowest grep, ms`, rounded(Math.max(...ofLines[side]))],
      ]),
    );
  }

  async #time(questions: readonly Question[], run: (side: "embedded" | "cluster", ask: Question) => Promise<unknown>) {
    const times = { embedded: [] as number[], cluster: [] as number[] };
    for (const ask of questions) {
      const answers = new Set<string>();
      for (const side of ["embedded", "cluster"] as const) {
        const { result, ms } = await timed(() => run(side, ask));
        times[side].push(ms);
        answers.add(JSON.stringify(result));
      }
      if (answers.size > 1) console.log(`Answers differ: ${[...answers][0].slice(0, 100)}`);
      this.wrong += answers.size - 1;
    }
    return times;
  }
}
