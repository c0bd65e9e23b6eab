import type { Segment } from "../segment/segment.ts";
import { openParcel } from "./parcel.ts";
import { ParcelPacker } from "./parcel-packer.ts";

/** All of a content, valid until the next stored text is read on this thread. */
export function textOf(segment: Segment, content: number): Buffer {
  const { contentLines, contentSizes } = segment.contents;
  const packer = new ParcelPacker();
  const [from, to] = [contentLines[content], contentLines[content + 1]];
  const stretch = { holder: segment, from, to, row: 0, lineShift: 0, offsetShift: 0 };
  const earlier: Buffer[] = [];
  for (; stretch.from < to; packer.add(stretch)) {
    if (packer.isFull) earlier.push(Buffer.from(openParcel(packer.take(false)).passages.bytes));
  }
  const { bytes } = openParcel(packer.take(false)).passages;
  return (earlier.length > 0 ? Buffer.concat([...earlier, bytes]) : bytes).subarray(0, contentSizes[content]);
}
