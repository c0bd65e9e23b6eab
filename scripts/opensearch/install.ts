import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";

const VERSION = "3.5.0";

/** OpenSearch refuses to run as root. It then runs as `nobody`, who cannot read root's home. */
export const isRoot = process.getuid?.() === 0;
const cache = isRoot ? "/var/cache" : process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
const prefix = join(cache, "dowse-opensearch", VERSION);

/** Installs conda-forge's OpenSearch and its Java, once for each user. Gives the directory that holds them. */
export async function installOpenSearch(): Promise<string> {
  if (existsSync(prefix)) return prefix;
  console.error(`Installing OpenSearch ${VERSION} in ${prefix}`);
  // Only a whole installation gets the name.
  const partial = `${prefix}.${process.pid}`;
  const channel = ["--override-channels", "--channel", "conda-forge"];
  try {
    await mkdir(dirname(prefix), { recursive: true });
    const create = ["create", "--yes", "--quiet", "--prefix", partial, ...channel, `opensearch=${VERSION}`];
    await promisify(execFile)("micromamba", create, { maxBuffer: 1 << 26 });
    await rename(partial, prefix);
  } catch (error) {
    // Another process may have been quicker.
    if (existsSync(prefix)) return prefix;
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    const isMissing = code === "ENOENT" && syscall?.startsWith("spawn");
    throw new Error(`cannot install OpenSearch: ${isMissing ? "micromamba is not on PATH" : message.trim()}`);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
  return prefix;
}
