import type { Description } from "../commands/command.ts";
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
