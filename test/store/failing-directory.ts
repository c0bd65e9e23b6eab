/**
 * A directory in memory that knows what has reached the disk. One chosen step fails as on a full disk; with `isFatal`,
 * so do all after it, as if the process had died there.
 */
export class FailingDirectory {
  path = "/index";
  didFail = false;
  /** Names as a process sees them, and as of the last sync of the directory. */
  #names = new Map();
  #durableNames = new Map();
  /** Changes of names since then. A disk may have made any of them. */
  #unsynced = [];
  #stepsLeft = Number.POSITIVE_INFINITY;
  #isFatal = false;

  failAtStep(step, isFatal) {
    this.#stepsLeft = step;
    this.#isFatal = isFatal;
  }

  /** All that may be found after a power cut: every choice of unsynced changes of names, and no unsynced data. */
  *afterPowerLoss() {
    for (let choice = 0; choice < 2 ** this.#unsynced.length; choice++) {
      const survivor = new FailingDirectory();
      const names = new Map(this.#durableNames);
      for (const [i, change] of this.#unsynced.entries()) if (choice & (1 << i)) change(names);
      for (const [name, { synced }] of names) survivor.#names.set(name, { bytes: synced, synced });
      survivor.#durableNames = new Map(survivor.#names);
      yield survivor;
    }
  }

  #step() {
    if (this.#stepsLeft-- !== 0 && !(this.didFail && this.#isFatal)) return;
    this.didFail = true;
    throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC", syscall: "write" });
  }

  #changeNames(change) {
    this.#step();
    change(this.#names);
    this.#unsynced.push(change);
  }

  create(name) {
    const file = { bytes: Buffer.alloc(0), synced: Buffer.alloc(0) };
    this.#changeNames((names) => names.set(name, file));
    const write = (bytes) => {
      this.#step();
      file.bytes = Buffer.concat([file.bytes, bytes]);
    };
    return { write, close() {} };
  }

  open(name) {
    const data = this.#names.get(name)?.bytes;
    return data && { path: `${this.path}/${name}`, size: data.length, data };
  }

  async list() {
    return [...this.#names.keys()];
  }

  async rename(from, to) {
    const file = this.#names.get(from);
    this.#changeNames((names) => names.set(to, file).delete(from));
  }

  async remove(name) {
    this.#changeNames((names) => names.delete(name));
  }

  async syncFile(name) {
    this.#step();
    const file = this.#names.get(name);
    file.synced = file.bytes;
  }

  async syncDirectory() {
    this.#step();
    this.#durableNames = new Map(this.#names);
    this.#unsynced = [];
  }

  exclusively(write) {
    return write();
  }
}
