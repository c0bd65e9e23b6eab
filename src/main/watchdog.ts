import { workerData } from "node:worker_threads";
import { watchClients } from "../daemon/watchdog.ts";

watchClients(workerData);
