import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../ops/search/properties.test.ts"));
