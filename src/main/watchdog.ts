import { workerData } from "node:worker_threads";
import { watchClients } from "../front/daemon/watchdog.ts";

watchClients(workerData);
