// What all measurements share: a copy of the tree, a scratch home, and ways to run and time programs.
import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { rgPath } from "@vscode/ripgrep";
import { assetPath } from "../src/base/assets.ts";
import type { Dowse, OpenOptions } from "../src/main/library.ts";

export const ROUNDS = 5;

const REPORT_PEAK = `import { readFileSync } from "node:fs"; import { isMainThread } from "node:worker_threads";
  // On Linux, maxRSS starts at what the parent held.
  const peak = () => process.platform === "linux"
    ? /VmHWM:\\s*(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1] : process.resourceUsage().maxRSS;
  if (isMainThread) process.on("exit", () => process.stdout.write(" " + peak()));`;

export type Run = SpawnSyncReturns<Buffer> & { readonly ms: number };
type Variables = Record<string, string>;

export const median = (values: readonly number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];
export const geometricMean = (values: readonly number[]): number =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
export const rounded = (value: number): number => Number(value.toPrecision(3));

export async function timed<T>(work: () => Promise<T>): Promise<{ result: T; ms: number }> {
  const start = performance.now();
  const result = await work();
  return { result, ms: performance.now() - start };
}

export class Workbench {
  readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), "dowse-bench-")));
  readonly home = join(this.scratch, "home");
  /** A copy of the files that ripgrep searches, since some measurements write to them. */
  readonly tree = join(this.scratch, "tree");
  readonly paths: string[];
  readonly bytes: number;

  constructor(source: string) {
    const listed = this.run(rgPath, ["--no-config", "--files", "-0", "--sort", "path"], {}, source);
    this.paths = listed.stdout.toString().split("\0").slice(0, -1);
    for (const path of this.paths) {
      mkdirSync(dirname(join(this.tree, path)), { recursive: true });
      copyFileSync(join(source, path), join(this.tree, path));
    }
    this.bytes = this.paths.reduce((sum, path) => sum + statSync(join(this.tree, path)).size, 0);
    // Otherwise the first build would compete with the writing of the copy.
    this.run("sync", []);
  }

  run(command: string, args: readonly string[], variables: Variables = {}, cwd = this.tree): Run {
    // Extra certificates triple Node's start-up time, and few users have any.
    const { NODE_EXTRA_CA_CERTS, ...inherited } = process.env;
    const env = { ...inherited, DOWSE_HOME: this.home, ...variables };
    const start = performance.now();
    const result = spawnSync(command, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"], maxBuffer: 2 ** 31 });
    return { ...result, ms: performance.now() - start };
  }

  ripgrep(args: readonly string[]): Run {
    return this.run(rgPath, ["--no-config", ...args]);
  }

  dowse(args: readonly string[], variables: Variables = {}, cwd = this.tree): Run {
    const result = this.run(process.execPath, [assetPath("dowse.cjs"), ...args], variables, cwd);
    if (result.status !== 0 && result.status !== 1) throw new Error(`dowse ${args.join(" ")}: ${result.stderr}`);
    return result;
  }

  /** Runs a command without a daemon, and tells the most memory that it held. */
  dowseAlone(args: readonly string[], variables: Variables = {}): { ms: number; peakMB: number } {
    const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(REPORT_PEAK)}`;
    const { ms, stdout } = this.dowse(args, { ...variables, DOWSE_DAEMON: "0", NODE_OPTIONS });
    return { ms, peakMB: (Number(stdout.toString().split(" ").at(-1)) * 1024) / 1e6 };
  }

  /** The built library, as users get it. */
  async open(options: OpenOptions): Promise<Dowse> {
    const library: { Dowse: typeof Dowse } = await import(pathToFileURL(assetPath("lib/library.js")).href);
    return library.Dowse.open({ home: this.home, ...options });
  }

  close(): void {
    this.run(process.execPath, [assetPath("dowse.cjs"), "stop"], {}, this.scratch);
    rmSync(this.scratch, { recursive: true, force: true });
  }
}
