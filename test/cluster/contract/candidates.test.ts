import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../store/candidates.test.ts"));
