import type { FlagTable } from "../../model/flags.ts";
import type { Description } from "../cli/command.ts";
import { serveFlags } from "./settings.ts";

export const serveDescription: Description = {
  name: "serve",
  summary: "Serve a search page and an HTTP API",
  usage: "[FLAGS] [DIR...]",
  details: `It serves the directories given, or else the named repositories, and keeps them fresh.
Requests need DOWSE_TOKEN, or the token in the link that it prints. Push webhooks need DOWSE_WEBHOOK_SECRET.`,
  examples: [
    ["dowse serve .", "Search this checkout in a browser"],
    ["dowse serve --sync-every 5m", "Serve the named repositories, and fetch them every five minutes"],
  ],
  flags: serveFlags,
};

export const indexerFlags = {
  "sync-every": { value: "TIME", help: "Sync each repository this often (default 15m)" },
} as const satisfies FlagTable;

export const indexerDescription: Description = {
  name: "indexer",
  summary: "Keep the named repositories fresh, without serving them",
  usage: "[FLAGS]",
  details: "With DOWSE_OPENSEARCH_URL, any number of indexers divide the repositories among them.",
  examples: [["dowse indexer --sync-every 5m", "Fetch and index every five minutes, and after each push webhook"]],
  flags: indexerFlags,
};
