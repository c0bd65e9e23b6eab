// A release's fixture is `test/releases/VERSION.tar.gz`, which unpacks to:
//
//   home/          its DOWSE_HOME
//   app/           an indexed work tree, in which a rewrite was written
//   notes/         a directory that is the named repository acme/notes
//   api.git/       the remote of acme/api, with the branches main and dev
//   token          the secret of an API token of the group staff
//   cluster.json   the `ClusterWrite`s that `dowse cluster move` made, in order
//
// Indexes and journals hold absolute paths under checksums, and are named by hashes of them. So that no byte need be
// changed, a fixture is made and opened at one fixed path.
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export const ROOT = "/tmp/dowse-release-fixture";
/** Of the cluster's indexes. */
export const PREFIX = "release-fixture";

export interface ClusterWrite {
  readonly method: string;
  readonly path: string;
  readonly contentType: string | undefined;
  readonly body: string;
}

/** Waits until no other process uses ROOT, and makes it anew. Gives a function that removes it and lets others have it. */
export async function claimRoot(): Promise<() => void> {
  for (;;) {
    // The lock is one of Linux's abstract sockets, which leaves no file behind and ends with its process.
    const lock = createServer().listen(`\0${ROOT}`).unref();
    try {
      await once(lock, "listening");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
      await sleep(100);
      continue;
    }
    rmSync(ROOT, { recursive: true, force: true });
    mkdirSync(ROOT, { mode: 0o700 });
    return () => {
      rmSync(ROOT, { recursive: true, force: true });
      lock.close();
    };
  }
}
