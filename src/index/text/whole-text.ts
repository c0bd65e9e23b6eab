import type { Segment } from "../segment/segment.ts";
import { openParcel, ParcelPacker } from "./parcel.ts";

/** All of a content, valid until the next stored text is read on this thread. */
export function textOf(segment: Segment, content: number): Buffer {
  const { contentLines, contentSizes } = segment.contents;
  const packer = new ParcelPacker();
  const origin = { row: 0, lineShift: 0, offsetShift: 0 };
  const end = contentLines[content + 1];
  for (let line = contentLines[content]; line < end; ) line = packer.add(segment, line, end, origin);
  return openParcel(packer.take(false)).bytes.subarray(0, contentSizes[content]);
}
