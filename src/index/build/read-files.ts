import type { Omission } from "../../model/page.ts";
import { FileKind } from "../../model/store.ts";
import type { FileContents } from "../row-table.ts";
import { type HashIndex, hashOf, joinHashes } from "../segment/hashes.ts";
import { partsOf } from "./file-parts.ts";
import type { ContentSink } from "./segment-series.ts";

export interface Reading {
  readonly root: string;
  /** The contents that are stored already. */
  readonly known: readonly HashIndex[];
  readonly contents: ContentSink;
  readonly onRead?: (files: number, bytes: number) => void;
}

/** Reads files, and adds the contents of theirs that are new. */
export function readFiles(paths: readonly string[], { root, known, contents, onRead }: Reading): FileContents {
  const kinds = new Uint8Array(paths.length);
  const partBounds = new Uint32Array(paths.length + 1);
  const hashes: Buffer[] = [];
  const unread: Omission[] = [];
  for (const [i, path] of paths.entries()) {
    const parts = partsOf(`${root}/${path}`);
    let step = parts.next();
    try {
      for (; !step.done; step = parts.next()) {
        const hash = hashOf(step.value);
        const key = known.length > 0 ? joinHashes([hash]) : undefined;
        if (!key || known.every((index) => index.find(key, 0) < 0)) contents.add(hash, step.value);
        hashes.push(hash);
        onRead?.(0, step.value.length);
      }
    } finally {
      parts.return("");
    }
    if (typeof step.value === "string") {
      unread.push({ path, reason: step.value });
      hashes.length = partBounds[i];
    }
    kinds[i] = typeof step.value === "string" ? FileKind.omitted : step.value;
    partBounds[i + 1] = hashes.length;
    onRead?.(1, 0);
  }
  return { kinds, partBounds, hashes: joinHashes(hashes), unread };
}
