import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../server/syncing.test.ts"));
