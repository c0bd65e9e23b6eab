// `npm run opensearch [PORT]`: a node to try dowse on, until Ctrl-C.
import { startOpenSearch } from "./start.ts";

const [port = 0] = process.argv.slice(2);
// Exiting, unlike dying of the signal, ends the node and deletes its data.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit());
try {
  const { url } = await startOpenSearch({ settings: { "http.port": port } });
  console.error("OpenSearch is up, with no password. Ctrl-C ends it and deletes its data. In another shell:");
  console.log(`export DOWSE_OPENSEARCH_URL=${url}`);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
