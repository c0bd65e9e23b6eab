import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../engine/departures.test.ts"));
