import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../store/vocabulary.test.ts"));
