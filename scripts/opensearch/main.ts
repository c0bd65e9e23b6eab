// `npm run opensearch [PORT]`
import { runByHand } from "../services.ts";
import { startOpenSearch } from "./start.ts";

await runByHand(async (port) => {
  const { url } = await startOpenSearch({ settings: { "http.port": port } });
  console.error("OpenSearch is up, with no password. Ctrl-C ends it and deletes its data. In another shell:");
  console.log(`export DOWSE_OPENSEARCH_URL=${url}`);
});
