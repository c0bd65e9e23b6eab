// Which store the tests of this file run against. Those that both must pass are run again by test/cluster/contract.
import { test } from "vitest";

/** Gives the settings of an empty cluster. Set before the tests are imported. */
export const store = { newCluster: undefined };

const notRun = Object.assign(() => {}, { each: () => () => {} });

/** For a test that looks into the files of the embedded index. */
export const embeddedOnly = () => (store.newCluster ? notRun : test);

/** What makes the command use this cluster, if there is one. */
export const environmentOf = (cluster) =>
  cluster && { DOWSE_OPENSEARCH_URL: cluster.url, DOWSE_OPENSEARCH_PREFIX: cluster.prefix };
