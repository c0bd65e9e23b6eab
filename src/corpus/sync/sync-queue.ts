/** How many jobs of one host may go on after releasing their slots. Each may be a git process that hangs. */
const MAX_RELEASED = 128;

interface Host {
  readonly waiting: Set<() => void>;
  released: number;
}

/**
 * Runs a few jobs at a time, taking the hosts in turn. A job that only waits, as for a remote that has stalled, releases its
 * slot and goes on, so that it holds up no other.
 */
export class SyncQueue {
  readonly #hosts = new Map<string, Host>();
  #freeSlots: number;

  constructor(slots: number) {
    this.#freeSlots = slots;
  }

  async run<T>(url: string, job: (release: () => void) => Promise<T>): Promise<T> {
    const name = hostOf(url);
    const host = this.#hosts.get(name) ?? { waiting: new Set(), released: 0 };
    this.#hosts.set(name, host);
    await new Promise<void>((start) => {
      host.waiting.add(start);
      this.#fill();
    });
    let hasSlot = true;
    const release = (): void => {
      if (!hasSlot) return;
      hasSlot = false;
      host.released++;
      this.#freeSlots++;
      this.#fill();
    };
    try {
      return await job(release);
    } finally {
      if (hasSlot) this.#freeSlots++;
      else host.released--;
      hasSlot = false;
      this.#fill();
    }
  }

  #fill(): void {
    for (const [name, host] of this.#hosts) {
      if (this.#freeSlots === 0) return;
      const [start] = host.waiting;
      if (!start || host.released >= MAX_RELEASED) continue;
      host.waiting.delete(start);
      this.#freeSlots--;
      // Moved to the end, where this loop meets it again.
      this.#hosts.delete(name);
      this.#hosts.set(name, host);
      start();
    }
  }
}

/** All paths count as one host. */
const hostOf = (url: string): string => /^(?:\w+:\/\/[^/]*|[^/]+:)/.exec(url)?.[0] ?? "";
