import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../corpus/departures.test.ts"));
