// The same repositories in both stores.
import { clusterSettingsOf } from "../../../src/model/cluster.ts";
import { openDowse } from "../../support/product.ts";
import { bareEnv } from "../../support/remotes.ts";
import { freshCluster, url } from "./opensearch.ts";

/** A process of its own on a cluster, which has nothing cached. */
export const clientOf = (env, more = {}) => openDowse({ cluster: { ...clusterSettingsOf(env), ...more } });

/** `sources` are pairs of a source and the options for adding it. */
export async function inBothStores(sources) {
  const env = freshCluster();
  const [embedded, clustered] = [await openDowse(), await clientOf(env)];
  for (const dowse of [embedded, clustered])
    for (const [source, options] of sources) await dowse.addRepository(source, { env: bareEnv, ...options });
  return { env, embedded, clustered };
}

/** Asks OpenSearch itself about one of an installation's indexes. */
export async function askIndex(env, name, path, body?) {
  const request = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  return (await fetch(`${url}/${env.DOWSE_OPENSEARCH_PREFIX}-${name}/${path}`, request)).json();
}

/** How many documents the two large indexes have. */
export async function documentCount(env) {
  let count = 0;
  for (const name of ["words", "blobs"]) {
    await askIndex(env, name, "_refresh");
    count += (await askIndex(env, name, "_count")).count;
  }
  return count;
}
