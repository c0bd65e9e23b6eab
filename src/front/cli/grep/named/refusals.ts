import { DowseError } from "../../../../base/errors.ts";
import type { Given } from "../args/given.ts";
import type { FlagName } from "../args/table.ts";

const NO_BINARY = "binary files are not stored";
const NO_FILES = "it reads stored text, not files";

/** Why each flag cannot work with `--all`, and the values with which it can. */
const REFUSED: Partial<Record<FlagName, readonly [reason: string, ...allowed: string[]]>> = {
  text: [NO_BINARY],
  binary: [NO_BINARY],
  "null-data": [NO_BINARY],
  "search-zip": [NO_BINARY],
  encoding: [NO_FILES, "auto"],
  pre: [NO_FILES, ""],
  follow: ["links are not stored"],
  "ignore-file": ["it applies no ignore files (--glob can leave files out)"],
  sort: ["only the time of the last change is stored", "none", "path", "modified"],
  sortr: ["only the time of the last change is stored", "none", "path", "modified"],
};

/** What the API of a server has no parameter for. */
const NOT_ON_SERVERS = ["files", "stats", "type-add", "type-clear", "max-depth", "max-filesize"] as const;

export function refuseWhatNeedsFiles(given: Given): void {
  const unsent = given.has("server") && NOT_ON_SERVERS.map((name) => given.last(name)).find(Boolean);
  if (unsent) {
    const remedy = "choose files with --glob and --type, or list them with `dowse files`";
    throw new DowseError("bad-argument", `${unsent.spelling} does not work with --server; ${remedy}`);
  }
  for (const [name, [reason, ...allowed]] of Object.entries(REFUSED)) {
    const use = given.last(name as FlagName);
    if (!use || (allowed.length > 0 && allowed.includes(use.value))) continue;
    const flag = `${use.spelling} ${use.value ?? ""}`.trim();
    throw new DowseError(
      "bad-argument",
      `${flag} does not work with ${given.last("server")?.spelling ?? "--all"}, as ${reason}`,
    );
  }
}
