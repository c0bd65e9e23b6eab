import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openInstallation } from "../../../src/corpus/installation.ts";
import { clusterSettingsOf } from "../../../src/model/cluster.ts";
import { runWith } from "../../auth/support.ts";
import { tempTree } from "../../support/files.ts";

/** As another process would open it. It is closed when the test ends. */
export async function installationOf(env, home = tempTree()) {
  const installation = await openInstallation(home, clusterSettingsOf(env));
  onTestFinished(() => installation.close());
  return installation;
}

/** The commands of an administrator with this environment. */
export function administrator(env, home = tempTree()) {
  const dowse = (...args) => runWith({ home, env }, ...args);
  return {
    home,
    dowse,
    put(what, content) {
      writeFileSync(join(home, "draft.yaml"), content);
      return dowse("cluster", "put", what, "draft.yaml");
    },
    get: async (what) => (await dowse("cluster", "get", what)).stdout,
    makeToken: async (...args) => (await dowse("token", "create", "test", ...args)).stdout.trim(),
  };
}
