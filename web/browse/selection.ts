// The chosen lines of a file: `#L12` or `#L12-L20`. A permanent link also pins their text, as lines move.

export interface Selection {
  readonly from: number;
  readonly to: number;
}

export function selectionOf(hash: string): Selection | undefined {
  const [, first, last = first] = /^L?([1-9]\d*)(?:-L?([1-9]\d*))?$/.exec(hash) ?? [];
  return first ? { from: Math.min(+first, +last), to: Math.max(+first, +last) } : undefined;
}

export const hashOf = (selection?: Selection): string =>
  selection ? `L${selection.from}${selection.to > selection.from ? `-L${selection.to}` : ""}` : "";

/** FNV-1a of a line, whatever its indentation. */
export function pinOf(line = ""): string {
  const text = line.trim();
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** Where a selection has moved to: the nearest line with the pinned text, if there still is one. */
export function relocated(lines: readonly string[], { from, to }: Selection, pin: string): Selection | undefined {
  const start = Math.min(from, lines.length);
  const isPinned = (line: number): boolean => line >= 1 && line <= lines.length && pinOf(lines[line - 1]) === pin;
  for (let distance = 0; distance < lines.length; distance++) {
    const line = [start + distance, start - distance].find(isPinned);
    if (line) return { from: line, to: line + to - from };
  }
  return undefined;
}
