import { DowseError } from "../base/errors.ts";
import type { Installation } from "../corpus/installation.ts";

const RETRY_SECONDS = 5;

/** For a caller whose credentials or rules cannot be read. The cause names files or addresses, so only the log has it. */
export function outageOf({ cluster }: Installation): DowseError {
  const what = cluster ? "cannot use its OpenSearch cluster, and so cannot check access" : "cannot check access now";
  return new DowseError("unavailable", `the server ${what}; its log says why`, { retrySeconds: RETRY_SECONDS });
}
