import { clusterSettingsOf } from "../../../src/model/cluster.ts";
import { store } from "../../support/store.ts";
import { describe, freshCluster } from "./opensearch.ts";

/** Runs the tests that `load` imports, with the named repositories in a cluster. */
export function onCluster(load) {
  store.newCluster = () => clusterSettingsOf(freshCluster());
  describe("on a cluster", async () => {
    await load();
  });
}
