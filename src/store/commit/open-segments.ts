import type { Directory } from "../files/directory.ts";
import { closeFile } from "../files/stored-file.ts";
import { Segment } from "../segment/segment.ts";
import { openListed } from "./manifest.ts";

export function releaseAll(segments: readonly Segment[]): void {
  for (const segment of segments) segment.release();
}

function openSegment(directory: Directory, name: string): Segment {
  const file = openListed(directory, name);
  try {
    return new Segment(name, file);
  } catch (error) {
    closeFile(file);
    throw error;
  }
}

/** Holds all of the named segments or none, and shares those that are `open` already. */
export function openSegments(directory: Directory, names: readonly string[], open: readonly Segment[]): Segment[] {
  const segments: Segment[] = [];
  try {
    for (const name of names) {
      segments.push(open.find((segment) => segment.name === name)?.hold() ?? openSegment(directory, name));
    }
    return segments;
  } catch (error) {
    releaseAll(segments);
    throw error;
  }
}
