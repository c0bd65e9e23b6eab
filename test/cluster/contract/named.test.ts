import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../ops/search/named.test.ts"));
