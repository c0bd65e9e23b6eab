import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../engine/repositories.test.ts"));
