import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { Dowse } from "../../src/main/library.ts";
import { isLong, seed } from "../support/effort.ts";
import { tempTree } from "../support/files.ts";
import { bin } from "../support/product.ts";
import { bareEnv } from "../support/remotes.ts";

/** Seeded choices. */
export function dice() {
  const numbers = fc.sample(fc.noBias(fc.nat(2 ** 30 - 1)), { seed, numRuns: isLong ? 500_000 : 5000 });
  let at = 0;
  const share = () => numbers[at++ % numbers.length] / 2 ** 30;
  const below = (count) => Math.floor(share() * count);
  return { share, below, pick: (items) => items[below(items.length)] };
}

/** Each git leads a group of its own. Their parent is stopped first, so that it reaps none and no id is used again. */
function killGits(parent) {
  parent.kill("SIGSTOP");
  const children = readFileSync(`/proc/${parent.pid}/task/${parent.pid}/children`, "utf8").match(/\d+/g) ?? [];
  for (const id of children) {
    try {
      process.kill(-id, "SIGKILL");
    } catch {
      // It has ended, or has not yet got its group.
    }
  }
}

/** Runs commands in a home of their own, and kills each at a random moment between Node's start and its usual end. */
export class Killer {
  home = tempTree();
  /** By label, the runs that did not end by themselves. */
  kills = {};
  #durations = new Map();
  #dice;

  constructor(dice) {
    this.#dice = dice;
  }

  get count() {
    return Object.values(this.kills).reduce((sum, count) => sum + count, 0);
  }

  /** Whether it was killed. The first run with a label never is, and tells how long the others take. */
  async run(label, cwd, args) {
    if (!this.#durations.has("start") && label !== "start") await this.run("start", cwd, ["--version"]);
    const env = { ...bareEnv, DOWSE_HOME: this.home, DOWSE_DAEMON: "0" };
    const child = spawn(process.execPath, [bin, ...args], { cwd, env, stdio: ["ignore", "ignore", "pipe"] });
    const [began, said] = [performance.now(), child.stderr.toArray()];
    const usual = this.#durations.get(label);
    const earliest = Math.min(this.#durations.get("start"), usual) * 0.8;
    const kill = () => {
      // Otherwise they outlive it, as after a `kill -9`.
      if (process.platform === "linux" && this.#dice.below(2)) killGits(child);
      child.kill("SIGKILL");
    };
    const timer = usual && setTimeout(kill, earliest + this.#dice.share() * (usual - earliest));
    const [status, signal] = await once(child, "exit");
    clearTimeout(timer);
    this.#durations.set(label, signal ? usual * 1.04 : performance.now() - began);
    if (signal) this.kills[label] = (this.kills[label] ?? 0) + 1;
    else expect(status, `${args.join(" ")}: ${Buffer.concat(await said)}`).toBe(0);
    return signal !== null;
  }

  /** Lends an engine that knows only what is on the disk. It must find no damage there. */
  async inspect(use) {
    const dowse = await Dowse.open({ home: this.home, watch: false });
    try {
      expect((await dowse.check()).flatMap(({ damage }) => damage ?? [])).toEqual([]);
      return await use(dowse);
    } finally {
      await dowse.close();
    }
  }

  /** Repeats a round until enough runs have been killed. */
  async repeat({ quick, long }, round) {
    while (this.count < (isLong ? long : quick)) await round();
    if (isLong) console.log(`${this.count} kills survived: ${JSON.stringify(this.kills)}`);
  }
}
