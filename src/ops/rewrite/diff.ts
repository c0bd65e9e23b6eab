// Unified diffs in git's form. They are made from the edits themselves, so nothing has to be compared.
import { LF } from "../../regex/char-set.ts";
import { countLines } from "../../regex/lines.ts";
import { type ByteString, type Splice, toByteString } from "./edits/edit.ts";

const CONTEXT_LINES = 3;

/** Whole lines that are replaced by others. */
interface Block {
  /** Where the old lines lie in the file. */
  readonly start: number;
  readonly end: number;
  /** How many lines come before them. */
  readonly line: number;
  readonly removed: readonly ByteString[];
  readonly added: readonly ByteString[];
}

const linesOf = (text: ByteString): ByteString[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
const lengthOf = (lines: readonly ByteString[]): number => lines.reduce((sum, line) => sum + line.length, 0);
const startOfLine = (bytes: Buffer, at: number): number => (at > 0 ? bytes.lastIndexOf(LF, at - 1) + 1 : 0);
const endOfLine = (bytes: Buffer, at: number): number => bytes.indexOf(LF, at) + 1 || bytes.length;

/** The same edits, widened to whole lines and joined where they then overlap. */
function* widened(bytes: Buffer, splices: readonly Splice[]): Generator<Splice> {
  for (let i = 0; i < splices.length; ) {
    const start = startOfLine(bytes, splices[i].start);
    let [text, copied, end] = ["", start, start];
    do {
      text += bytes.toString("latin1", copied, splices[i].start) + splices[i].text;
      copied = splices[i++].end;
      if (copied >= end) end = endOfLine(bytes, copied);
    } while (i < splices.length && (splices[i].start < end || end === bytes.length));
    yield { start, end, text: text + bytes.toString("latin1", copied, end) };
  }
}

function* blocksOf(bytes: Buffer, splices: readonly Splice[]): Generator<Block> {
  let [counted, line] = [0, 0];
  for (const { start, end, text } of widened(bytes, splices)) {
    line += countLines(bytes, counted, start);
    counted = start;
    const [old, changed] = [linesOf(bytes.toString("latin1", start, end)), linesOf(text)];
    const shorter = Math.min(old.length, changed.length);
    let [head, tail] = [0, 0];
    while (head < shorter && old[head] === changed[head]) head++;
    while (head + tail < shorter && old.at(-1 - tail) === changed.at(-1 - tail)) tail++;
    const [removed, added] = [old, changed].map((lines) => lines.slice(head, lines.length - tail));
    const first = start + lengthOf(old.slice(0, head));
    if (removed.length + added.length > 0)
      yield { start: first, end: first + lengthOf(removed), line: line + head, removed, added };
  }
}

/** Blocks in groups whose contexts meet. */
function* nearBlocks(blocks: Iterable<Block>): Generator<Block[]> {
  let group: Block[] = [];
  for (const block of blocks) {
    const last = group.at(-1);
    if (last && block.line - last.line - last.removed.length > 2 * CONTEXT_LINES) {
      yield group;
      group = [];
    }
    group.push(block);
  }
  if (group.length > 0) yield group;
}

function marked(mark: string, lines: readonly ByteString[]): ByteString {
  if (lines.length === 0) return "";
  return mark + lines.join(mark) + (lines[lines.length - 1].endsWith("\n") ? "" : "\n\\ No newline at end of file\n");
}

const rangeText = (before: number, count: number): string =>
  count === 1 ? `${before + 1}` : `${count === 0 ? before : before + 1},${count}`;

/** The hunks for these edits of a file. */
export function hunksOf(bytes: Buffer, splices: readonly Splice[]): ByteString {
  let [hunks, addedBefore] = ["", 0];
  for (const blocks of nearBlocks(blocksOf(bytes, splices))) {
    let [at, end, before] = [blocks[0].start, blocks[blocks.length - 1].end, blocks[0].line];
    for (let i = 0; i < CONTEXT_LINES && at > 0; i++, before--) at = startOfLine(bytes, at - 1);
    for (let i = 0; i < CONTEXT_LINES; i++) end = endOfLine(bytes, end);
    // Neighbouring blocks are shown as one: all their old lines, then all their new ones.
    let [body, held, oldCount, newCount] = ["", "", 0, 0];
    for (const block of [...blocks, { start: end, end, removed: [], added: [] }]) {
      const context = linesOf(bytes.toString("latin1", at, block.start));
      if (context.length > 0) [body, held] = [body + held + marked(" ", context), ""];
      body += marked("-", block.removed);
      held += marked("+", block.added);
      oldCount += context.length + block.removed.length;
      newCount += context.length + block.added.length;
      at = block.end;
    }
    hunks += `@@ -${rangeText(before, oldCount)} +${rangeText(before + addedBefore, newCount)} @@\n${body}${held}`;
    addedBefore += newCount - oldCount;
  }
  return hunks;
}

/** As git writes a name: in quotes, with octal escapes, if it holds more than printable characters. */
function quoted(path: string): ByteString {
  const name = toByteString(path);
  if (!/["\\\p{C}]/u.test(path)) return name;
  const escaped = (byte: string): string =>
    byte === '"' || byte === "\\" ? `\\${byte}` : `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${name.replace(/["\\]|[^ -~]/g, escaped)}"`;
}

export function diffOf(path: string, bytes: Buffer, splices: readonly Splice[]): ByteString {
  const [old, changed] = [quoted(`a/${path}`), quoted(`b/${path}`)];
  // Without the tab, `patch` takes a name to end at its first space.
  const tab = path.includes(" ") ? "\t" : "";
  return `diff --git ${old} ${changed}\n--- ${old}${tab}\n+++ ${changed}${tab}\n${hunksOf(bytes, splices)}`;
}
