import { randomBytes } from "node:crypto";
import { type Directory, MemoryFile, type Sink } from "../files/directory.ts";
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

/** Writes what `fill` adds to as many new segments as `budget` bytes of memory call for, and returns their names. */
export async function writeSegments(
  target: Pick<Directory, "create">,
  budget: number,
  fill: (contents: ContentSink) => void | Promise<void>,
): Promise<string[]> {
  const kernel = spareKernel ?? newBuildKernel();
  spareKernel = undefined;
  const [names, added] = [[] as string[], new Set<string>()];
  let open: { readonly sink: Sink; readonly writer: SegmentWriter } | undefined;

  function finishSegment(): void {
    open?.writer.finish();
    const sink = open?.sink;
    open = undefined;
    sink?.close();
  }

  function add(hash: Buffer, text: Uint8Array): void {
    const key = hash.toString("latin1");
    if (added.has(key)) return;
    added.add(key);
    if (!open) {
      const name = newFileName("segment");
      const sink = target.create(name);
      open = { sink, writer: new SegmentWriter(kernel, sink) };
      names.push(name);
    }
    open.writer.add(hash, text);
    if (kernel.footprint() > budget || open.writer.textBytes > MAX_TEXT_BYTES) finishSegment();
  }

  try {
    await fill({ add });
    finishSegment();
    return names;
  } finally {
    if (kernel.memory.buffer.byteLength <= KEPT_KERNEL_BYTES) spareKernel = kernel;
    open?.sink.close();
  }
}

/** The same in memory. The caller must release the segments. */
export async function segmentsInMemory(fill: (contents: ContentSink) => void | Promise<void>): Promise<Segment[]> {
  const files = new Map<string, MemoryFile>();
  const create = (name: string): Sink => files.set(name, new MemoryFile()).get(name) as Sink;
  await writeSegments({ create }, BUILDER_BYTES, fill);
  return Array.from(files, ([name, file]) => new Segment(name, file.open(name)));
}
