// Edits splice the text, so that every other line stays as its author wrote it. A list in brackets has no line for each
// entry, and is printed anew with its comments.
import { isAbsolute } from "node:path";
import { Document, isMap, isNode, isScalar, isSeq, visit } from "yaml";
import { DEFAULT_URLS } from "../../sources/hosts/source.ts";
import { type Entry, OPTIONS } from "./entries.ts";
import type { ParsedList } from "./list-syntax.ts";

const STYLE = { lineWidth: 0, flowCollectionPadding: false } as const;

function fieldsOf(entry: Entry): object {
  const place = "owner" in entry ? entry.owner : "path" in entry ? entry.path : entry.url;
  const url = "owner" in entry && entry.url !== DEFAULT_URLS[entry.kind] ? entry.url : undefined;
  const options = OPTIONS.map((name) => [name, entry[name]]).filter(([, value]) => String(value) !== "");
  return { [entry.kind]: place, url, ...Object.fromEntries(options) };
}

function printed(entry: Entry, indent: string): string {
  const document = new Document([fieldsOf(entry)]);
  visit(document, {
    Seq(key, sequence) {
      sequence.flow = key === "value";
    },
  });
  return document.toString(STYLE).replace(/^(?=.)/gm, indent);
}

const lineStart = (text: string, at: number): number => text.lastIndexOf("\n", at - 1) + 1;
/** After the newline of the line that holds the character before `at`. */
const lineEnd = (text: string, at: number): number => text.indexOf("\n", at - 1) + 1 || text.length;
const withLineEndsOf = (text: string, lines: string): string =>
  text.includes("\r\n") ? lines.replace(/\r?\n/g, "\r\n") : lines;

/** The lines from an entry's dash to its last value. */
function linesOf({ text, sequence }: ParsedList, index: number): [start: number, end: number] {
  const item = sequence.items[index];
  let [start, end] = (isNode(item) && item.range) || [0, 0];
  visit(isNode(item) ? item : null, (_, node) => {
    if (isNode(node) && node.range && !("items" in node && !node.flow)) end = node.range[1];
  });
  start = lineStart(text, start);
  while (start > 0 && !/^ *-/.test(text.slice(start, lineEnd(text, start + 1)))) start = lineStart(text, start - 1);
  return [start, lineEnd(text, end)];
}

function insertLines(text: string, at: number, lines: string): string {
  return text.slice(0, at) + withLineEndsOf(text, (text[at - 1] === "\n" ? "" : "\n") + lines) + text.slice(at);
}

export function withEntry(list: ParsedList, entry: Entry): string {
  const { text, document, sequence } = list;
  const [start, end] = sequence.range ?? [0, 0];
  if (!sequence.flow) {
    const indent = " ".repeat(start - lineStart(text, start));
    return insertLines(text, linesOf(list, sequence.items.length - 1)[1], printed(entry, indent));
  }
  if (/^repositories: *\[ *\]$/.test(text.slice(lineStart(text, start), end))) {
    const head = text.slice(0, start).trimEnd();
    const opened = head + text.slice(end);
    return insertLines(opened, lineEnd(opened, head.length), printed(entry, "  "));
  }
  sequence.add(document.createNode(JSON.parse(JSON.stringify(fieldsOf(entry), asText))));
  return withLineEndsOf(text, document.toString(STYLE));
}

const asText = (_: string, value: unknown): unknown => (typeof value === "boolean" ? String(value) : value);

export function withoutEntry(list: ParsedList, index: number): string {
  const { text, document, sequence } = list;
  if (sequence.flow) {
    sequence.delete(index);
    return withLineEndsOf(text, document.toString(STYLE));
  }
  const [start, end] = linesOf(list, index);
  const before = text.slice(0, start);
  const isLast = sequence.items.length === 1;
  return (isLast ? before.replace(/^[ "']*repositories[ "']*:/m, "$& []") : before) + text.slice(end);
}

/** The list is printed anew, with its comments. */
export function withExclusion({ text, document, sequence, entries }: ParsedList, index: number, glob: string): string {
  const item = sequence.items[index];
  const globs = isMap(item) ? item.get("exclude") : undefined;
  if (isSeq(globs)) globs.add(glob);
  else if (isMap(item))
    item.set("exclude", document.createNode([...(entries[index].exclude ?? []), glob], { flow: true }));
  return withLineEndsOf(text, document.toString(STYLE));
}

/** The same list with no path that depends on where it lies or on who reads it. */
export function withFullPaths({ text, sequence, entries }: ParsedList): string {
  const pieces: string[] = [];
  let done = 0;
  for (const [i, entry] of entries.entries()) {
    const node = sequence.getIn([i, entry.kind], true);
    const path = "path" in entry ? entry.path : entry.url;
    if (!isScalar(node) || !node.range || !isAbsolute(path) || isAbsolute(String(node.value))) continue;
    pieces.push(text.slice(done, node.range[0]), JSON.stringify(path));
    done = node.range[1];
  }
  return pieces.join("") + text.slice(done);
}
