import type { Omission } from "../../model/page.ts";
import { FileKind } from "../../model/store.ts";
import type { FileContents } from "../row-table.ts";
import { type HashIndex, hashOf, joinHashes } from "../segment/hashes.ts";
import type { OnRead } from "./builders.ts";
import { PartCutter, type Verdict } from "./part-cutter.ts";
import type { ContentSink } from "./segment-series.ts";

export interface Destination {
  /** The contents that are stored already. */
  readonly known: readonly HashIndex[];
  readonly contents: ContentSink;
  readonly onRead?: OnRead;
}

/** Takes files one after another, passes on those of their contents that are new, and notes what each held. */
export class Intake {
  readonly #destination: Destination;
  readonly #kinds: number[] = [];
  readonly #partBounds = [0];
  readonly #hashes: Buffer[] = [];
  readonly #unread: Omission[] = [];

  constructor(destination: Destination) {
    this.#destination = destination;
  }

  begin(hasTextName: () => boolean): PartCutter {
    const { known, contents, onRead } = this.#destination;
    const addPart = (text: Buffer): void => {
      const hash = hashOf(text);
      const key = known.length > 0 ? joinHashes([hash]) : undefined;
      if (!key || known.every((index) => index.find(key, 0) < 0)) contents.add(hash, text);
      this.#hashes.push(hash);
      onRead?.(0, text.length);
    };
    return new PartCutter(addPart, hasTextName);
  }

  end(path: string, verdict: Verdict): void {
    if (typeof verdict === "string") {
      this.#unread.push({ path, reason: verdict });
      this.#hashes.length = this.#partBounds[this.#kinds.length];
    }
    this.#kinds.push(typeof verdict === "string" ? FileKind.omitted : verdict);
    this.#partBounds.push(this.#hashes.length);
    this.#destination.onRead?.(1, 0);
  }

  finish(): FileContents {
    return {
      kinds: Uint8Array.from(this.#kinds),
      partBounds: Uint32Array.from(this.#partBounds),
      hashes: joinHashes(this.#hashes),
      unread: this.#unread,
    };
  }
}
