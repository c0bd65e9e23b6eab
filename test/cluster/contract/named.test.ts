import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../search/named.test.ts"));
