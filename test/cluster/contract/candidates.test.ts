import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../index/candidates.test.ts"));
