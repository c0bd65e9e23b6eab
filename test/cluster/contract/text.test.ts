import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../index/text.test.ts"));
