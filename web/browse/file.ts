import type { FileAddress, FileReply } from "../../src/front/http/api-types.ts";
import { precolour } from "../code/colours.ts";
import { get } from "../core/api.ts";

/** A file is coloured in sections of so many lines, each when it is first seen. */
export const SECTION_LINES = 4000;

export interface LoadedFile extends FileReply {
  /** As it was asked for, which is how links from this file go on. */
  readonly address: FileAddress;
  readonly sections: readonly (readonly string[])[];
}

export const slices = <T>(items: readonly T[], size: number): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));

/** The whole file, by as many requests as the server's limit of size makes it take. */
export async function loadFile(address: FileAddress, signal: AbortSignal): Promise<LoadedFile> {
  const file = await get("file", address, signal);
  let { lines } = file;
  while (lines.length < file.lineCount) {
    const rest = await get("lines", { ...address, from: lines.length + 1 }, signal);
    if (rest.lines.length === 0) break;
    lines = lines.concat(rest.lines);
  }
  const sections = slices(lines, SECTION_LINES);
  await precolour(sections.slice(0, 1).map((section) => [file.language, section]));
  return { ...file, address, lines, sections };
}
