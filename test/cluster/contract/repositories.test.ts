import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../corpus/repositories.test.ts"));
