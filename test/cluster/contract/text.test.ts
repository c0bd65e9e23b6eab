import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../store/text.test.ts"));
