import { randomBytes } from "node:crypto";
import type { Directory, Sink } from "../files/directory.ts";
import { MemoryFile } from "../files/directory.ts";
import { Segment } from "../segment/segment.ts";
import { type BuildKernel, newBuildKernel, SegmentWriter } from "./segment-writer.ts";

/** The memory that one builder may fill with words before it writes a segment. */
export const BUILDER_BYTES = 224 << 20;
/** Keeps a segment's line numbers within 31 bits, and its offsets within 32. */
const MAX_TEXT_BYTES = 1 << 30;
/** A kernel that stayed this small is kept, since a saved file must be indexed in a millisecond or two. */
const KEPT_KERNEL_BYTES = 32 << 20;
let spareKernel: BuildKernel | undefined;

export const newFileName = (ending: string): string => `${randomBytes(8).toString("hex")}.${ending}`;

/** Takes contents, and passes over one that it already has. */
export interface ContentSink {
  add(hash: Buffer, text: Uint8Array): void;
}

/** Writes contents to as many segments as a memory budget calls for. */
class SegmentSeries implements ContentSink {
  readonly names: string[] = [];
  readonly #target: Pick<Directory, "create">;
  readonly #kernel: BuildKernel;
  readonly #budget: number;
  readonly #added = new Set<string>();
  #open: { readonly sink: Sink; readonly writer: SegmentWriter } | undefined;

  constructor(target: Pick<Directory, "create">, kernel: BuildKernel, budget: number) {
    this.#target = target;
    this.#kernel = kernel;
    this.#budget = budget;
  }

  add(hash: Buffer, text: Uint8Array): void {
    const key = hash.toString("latin1");
    if (this.#added.has(key)) return;
    this.#added.add(key);
    if (!this.#open) {
      const name = newFileName("segment");
      const sink = this.#target.create(name);
      this.#open = { sink, writer: new SegmentWriter(this.#kernel, sink) };
      this.names.push(name);
    }
    const { writer } = this.#open;
    writer.add(hash, text);
    if (this.#kernel.footprint() > this.#budget || writer.textBytes > MAX_TEXT_BYTES) this.finish();
  }

  finish(): void {
    this.#open?.writer.finish();
    this.close();
  }

  close(): void {
    const sink = this.#open?.sink;
    this.#open = undefined;
    sink?.close();
  }
}

/** Writes what `fill` adds to new segments, in `budget` bytes of memory, and returns their names. */
export async function writeSegments(
  target: Pick<Directory, "create">,
  budget: number,
  fill: (contents: ContentSink) => void | Promise<void>,
): Promise<string[]> {
  const kernel = spareKernel ?? newBuildKernel();
  spareKernel = undefined;
  const series = new SegmentSeries(target, kernel, budget);
  try {
    await fill(series);
    series.finish();
    return series.names;
  } finally {
    if (kernel.memory.buffer.byteLength <= KEPT_KERNEL_BYTES) spareKernel = kernel;
    series.close();
  }
}

/** The same in memory. The caller must release the segments. */
export async function segmentsInMemory(fill: (contents: ContentSink) => void | Promise<void>): Promise<Segment[]> {
  const files = new Map<string, MemoryFile>();
  const create = (name: string): Sink => files.set(name, new MemoryFile()).get(name) as Sink;
  await writeSegments({ create }, BUILDER_BYTES, fill);
  return Array.from(files, ([name, file]) => new Segment(name, file.open(name)));
}
