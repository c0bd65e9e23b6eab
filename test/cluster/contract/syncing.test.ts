import { onCluster } from "../support/contract.ts";

onCluster(() => import("../../front/http/syncing.test.ts"));
