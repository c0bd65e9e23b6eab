// `npm run gitea [PORT]`
import { runByHand } from "../services.ts";
import { startGitea } from "./start.ts";

await runByHand(async (port) => {
  const { url, user, password, token } = await startGitea({ port });
  console.error(`Gitea is up at ${url}. Sign in as ${user} with the password ${password}.`);
  console.error("Ctrl-C ends it and deletes its data. In another shell:");
  console.log(`export GITEA_INSTANCE_URL=${url} GITEA_TOKEN=${token}`);
});
