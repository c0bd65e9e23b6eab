import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../search/ranked/properties.test.ts"));
