// What a query pays for repositories that lack its words.

import { type Installation, withInstallation } from "../../src/corpus/installation.ts";
import type { ClusterSettings } from "../../src/model/cluster.ts";
import { bucketOf, tagOf } from "../../src/store/opensearch/catalog/catalog.ts";
import { Bulk } from "../../src/store/opensearch/write/upload.ts";
import { median, rounded, timed, type Workbench } from "../workbench.ts";

const SIZES = [10_000, 100_000];
const QUERIES = 60;

/** Copies of the records that are there. They have no words, so no query fetches their rows. */
async function pad({ cluster, clusterCatalog }: Required<Installation>, count: number): Promise<void> {
  const records = await clusterCatalog.records();
  const bulk = new Bulk(cluster, new AbortController().signal);
  for (let i = records.length; i < count; i++) {
    const [record, name] = [records[i % records.length], `padding${i % 100}/r${i}`];
    const [tag, known] = [tagOf(name), { ...record.known, id: name, name }];
    bulk.add("repositories", tag, { ...record, tag, bucket: bucketOf(tag), known });
    await bulk.drain();
  }
  await bulk.finish();
  await cluster.refresh("repositories");
}

export async function measureLongList(
  bench: Workbench,
  cluster: ClusterSettings,
  searches: readonly string[],
): Promise<void> {
  const table: Record<number, object> = {};
  for (const count of SIZES) {
    await withInstallation(bench.home, cluster, (installation) => pad(installation as Required<Installation>, count));
    const dowse = await bench.open({ cluster });
    const times: number[] = [];
    for (const query of searches.slice(0, QUERIES))
      times.push((await timed(() => dowse.search(query, { all: true, limit: 10 }))).ms);
    await dowse.close();
    const variables = { DOWSE_OPENSEARCH_URL: cluster.url, DOWSE_OPENSEARCH_PREFIX: cluster.prefix ?? "" };
    const alone = bench.dowseAlone(["search", "--all", searches[0]], variables);
    table[count] = {
      "a page, median ms": rounded(median(times)),
      "a new process, s": rounded(alone.ms / 1000),
      "its memory, MB": rounded(alone.peakMB),
    };
  }
  console.log("The parts among so many repositories, of which the others lack every word");
  console.table(table);
}
