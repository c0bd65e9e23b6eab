// The daemon plans a write, as it has the index and the grammars loaded, and hands the plan to its client. The client
// writes the files, with its own permissions.
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { JournalEntry } from "./disk/journal.ts";
import { hashOf } from "./edits/edit.ts";
import { readDiskFile } from "./edits/file-text.ts";
import type { FilePlanWithPath, RewritePlan } from "./plan/types.ts";

/** A plan is handed over in one piece. For a larger one the client plans the write itself, as a stream. */
const MAX_BYTES = 32 << 20;
const EDIT_BYTES = 64;

interface Handover extends RewritePlan {
  readonly root: string;
  readonly plans: FilePlanWithPath[];
}

/** A file has changed since it was planned, for example by another rewrite that got the lock first. */
export class StalePlanError extends Error {}

const entryIn = (plan: FilePlanWithPath): JournalEntry | undefined =>
  "output" in plan ? (plan.output as JournalEntry) : undefined;

/** Undefined if it is too large. */
export async function serializePlan(root: string, planned: RewritePlan): Promise<Uint8Array | undefined> {
  const plans: FilePlanWithPath[] = [];
  let bytes = 0;
  for await (const plan of planned.plans) {
    plans.push(plan);
    for (const [, old, changed] of entryIn(plan)?.edits ?? []) bytes += EDIT_BYTES + old.length + changed.length;
    if (bytes > MAX_BYTES) return undefined;
  }
  return serialize({ ...planned, root, plans } satisfies Handover);
}

function isCurrent(root: string, { paths: [path], hashes: [hash] }: JournalEntry): boolean {
  try {
    return hashOf(readDiskFile(join(root, path)).bytes) === hash;
  } catch {
    return false;
  }
}

/**
 * Reading its file plans throws `StalePlanError` if a file has changed. That happens under the tree's lock and before any
 * write.
 */
export function deserializePlan(bytes: Uint8Array): RewritePlan & { readonly root: string } {
  const handover: Handover = deserialize(bytes);
  function* current(): Generator<FilePlanWithPath> {
    for (const plan of handover.plans) {
      const entry = entryIn(plan);
      if (entry && !isCurrent(handover.root, entry)) throw new StalePlanError();
      yield plan;
    }
  }
  return { ...handover, plans: current() };
}
