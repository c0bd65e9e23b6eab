// The daemon plans a write, as it has the index and the grammars at hand. The caller does the writing, with its own rights.
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { Entry } from "./disk/entry.ts";
import { readDiskFile } from "./disk/read-file.ts";
import { hashOf } from "./edits/passes.ts";
import type { NamedPlan, Planned } from "./plan/plan.ts";

/** Plans are handed over whole, so the caller makes more than these itself, as a stream. */
const MAX_BYTES = 32 << 20;
const EDIT_BYTES = 64;

interface Handover extends Planned {
  readonly root: string;
  readonly plans: NamedPlan[];
}

/** A file has changed since it was planned, as by another rewrite whose turn came first. */
export class Outdated extends Error {}

const entryIn = (plan: NamedPlan): Entry | undefined => ("made" in plan ? (plan.made as Entry) : undefined);

/** Undefined if it is too large. */
export async function packed(root: string, planned: Planned): Promise<Uint8Array | undefined> {
  const plans: NamedPlan[] = [];
  let bytes = 0;
  for await (const plan of planned.plans) {
    plans.push(plan);
    for (const [, old, changed] of entryIn(plan)?.edits ?? []) bytes += EDIT_BYTES + old.length + changed.length;
    if (bytes > MAX_BYTES) return undefined;
  }
  return serialize({ ...planned, root, plans } satisfies Handover);
}

function isCurrent(root: string, { paths: [path], hashes: [hash] }: Entry): boolean {
  try {
    return hashOf(readDiskFile(join(root, path)).bytes) === hash;
  } catch {
    return false;
  }
}

/** Its plans throw `Outdated` as they are read, which is under the tree's lock and before any write. */
export function unpacked(bytes: Uint8Array): Planned & { readonly root: string } {
  const handover: Handover = deserialize(bytes);
  function* current(): Generator<NamedPlan> {
    for (const plan of handover.plans) {
      const entry = entryIn(plan);
      if (entry && !isCurrent(handover.root, entry)) throw new Outdated();
      yield plan;
    }
  }
  return { ...handover, plans: current() };
}
