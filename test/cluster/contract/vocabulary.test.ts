import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../index/vocabulary.test.ts"));
