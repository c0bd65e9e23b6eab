// Parses and edits the list's YAML, which docs/repositories.md describes. Edits splice the text, so that every other line stays
// as its author wrote it. A list in brackets has no line for each entry, and is printed anew with its comments.

import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { Document, isMap, isNode, isScalar, isSeq, visit, type YAMLSeq } from "yaml";
import { DowseError } from "../../base/errors.ts";
import { parseGitUrl } from "../../sources/git/url.ts";
import { compileGlob } from "../../sources/glob.ts";
import { checkName, DEFAULT_URLS, HOST_KINDS, hostSource, type RepositorySource } from "../../sources/hosts/source.ts";
import { type ErrorAtLine, parseSwitch, type YamlFields, YamlReader } from "../user-files/yaml-reader.ts";
import { ENTRY_OPTIONS, type EntryOptions, keyOf, type ListEntry, nameOf } from "./list-entries.ts";

const VERSION = 1;

export interface ParsedList {
  readonly text: string;
  readonly document: Document;
  /** Its items are the entries. */
  readonly sequence: YAMLSeq;
  readonly entries: readonly ListEntry[];
}

const KINDS = ["directory", "folder", "git", ...HOST_KINDS] as const;
const HOST_KEYS = ["url", ...ENTRY_OPTIONS];
const KEYS_OF: Partial<Record<RepositorySource["kind"], readonly string[]>> = {
  directory: ["name"],
  folder: ["name", "include", "exclude"],
  git: ["name", "branches", "tags"],
};
const RESTORE = `restore the file, or for an empty list write "version: ${VERSION}" and "repositories: []"`;

export class ListReader extends YamlReader {
  readonly #directory: string | undefined;

  /** Relative paths start from `directory`. Without one they are refused. */
  constructor(text: string, directory: string | undefined, errorAt: ErrorAtLine) {
    super(text, errorAt);
    this.#directory = directory;
  }

  read(): ParsedList {
    const contents = this.top(VERSION, `there is no list here; ${RESTORE}`);
    const list = this.fields(contents, ["version", "repositories"], RESTORE).get("repositories");
    const sequence = list?.value;
    if (!isSeq(sequence)) {
      throw this.mistake(list?.key, `"repositories" has no entries that start with "- "; ${RESTORE}`);
    }
    const entries = sequence.items.map((item) => this.#entry(item));
    this.#checkDistinct(entries, sequence.items);
    return { text: this.text, document: this.document, sequence, entries };
  }

  #checkDistinct(entries: readonly ListEntry[], items: readonly unknown[]): void {
    const first = new Map<string, unknown>();
    const claim = (key: string, item: unknown, why: (line: number) => string) => {
      if (first.has(key)) throw this.mistake(item, why(this.lineOf(first.get(key))));
      first.set(key, item);
    };
    for (const [i, entry] of entries.entries()) {
      const listed = (line: number) => `this source is already listed on line ${line}; make any change in that entry`;
      claim(keyOf(entry), items[i], listed);
      const name = nameOf(entry);
      const taken = (line: number) => `the name ${name} is taken by line ${line}; give one of them another name`;
      if (name) claim(name.toLowerCase(), items[i], taken);
    }
  }

  #entry(item: unknown): ListEntry {
    const fields = this.fields(item, [...KINDS, ...HOST_KEYS], 'write it as "- git: URL"');
    const [kind, second] = KINDS.filter((name) => fields.has(name));
    if (!kind) throw this.mistake(item, `the entry has no source; give it one of ${KINDS.join(", ")}`);
    if (second) throw this.mistake(item, `the entry has both ${kind} and ${second}; start each entry with "- "`);
    const allowed = KEYS_OF[kind] ?? HOST_KEYS;
    for (const [name, { key }] of fields) {
      if (name === kind || allowed.includes(name)) continue;
      throw this.mistake(key, `a ${kind} entry takes no ${name}, only ${allowed.join(", ")}; leave it out`);
    }
    const options = ENTRY_OPTIONS.filter((name) => fields.has(name)).map((name) => [
      name,
      this.#option(name, fields.get(name)?.value, kind),
    ]);
    return { ...this.#source(kind, fields), ...(Object.fromEntries(options) as EntryOptions) };
  }

  #source(kind: RepositorySource["kind"], fields: YamlFields): RepositorySource {
    const node = fields.get(kind)?.value;
    if (kind === "directory" || kind === "folder")
      return { kind, path: this.value(node, kind, (text) => this.#path(text)) };
    if (kind === "git") return { kind, url: this.value(node, kind, (text) => this.#url(text)) };
    const base = fields.get("url")?.value;
    const url = base ? this.value(base, "url", (text) => hostSource(kind, "any", this.#url(text)).url) : undefined;
    return this.value(node, kind, (owner) => hostSource(kind, owner, url));
  }

  #option(
    name: (typeof ENTRY_OPTIONS)[number],
    node: unknown,
    kind: RepositorySource["kind"],
  ): EntryOptions[typeof name] {
    if (name === "forks" || name === "archived") return this.value(node, name, (text) => parseSwitch(name, text));
    if (name === "name") {
      return this.value(node, name, (text) => {
        checkName(text, kind === "directory" || kind === "git" ? "repository" : "org");
        return text;
      });
    }
    const globs = this.resolve(node);
    return (isSeq(globs) ? globs.items : [globs]).map((glob) => this.value(glob, name, checkedGlob));
  }

  #path(text: string): string {
    if (text.includes("://")) throw new DowseError("bad-argument", "this is a URL; list it under git");
    if (isAbsolute(text)) return resolve(text);
    if (!this.#directory) {
      throw new DowseError(
        "bad-argument",
        "each machine of a cluster would read this path differently; write it in full",
      );
    }
    return resolve(this.#directory, text.replace(/^~(?=\/|$)/, homedir));
  }

  #url(text: string): string {
    const { url, protocol, credentials } = parseGitUrl(text);
    if (credentials) {
      const remedy = "take it out, and set the host's token or a git credential helper";
      throw new DowseError("bad-argument", `the URL holds a password or token; ${remedy}`);
    }
    return protocol === "file" && !text.includes("://") ? this.#path(text) : url;
  }
}

function checkedGlob(glob: string): string {
  compileGlob(glob);
  return glob;
}

const STYLE = { lineWidth: 0, flowCollectionPadding: false } as const;

function fieldsOf(entry: ListEntry): object {
  const place = "owner" in entry ? entry.owner : "path" in entry ? entry.path : entry.url;
  const url = "owner" in entry && entry.url !== DEFAULT_URLS[entry.kind] ? entry.url : undefined;
  const options = ENTRY_OPTIONS.map((name) => [name, entry[name]]).filter(([, value]) => String(value) !== "");
  return { [entry.kind]: place, url, ...Object.fromEntries(options) };
}

function printed(entry: ListEntry, indent: string): string {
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

export function withEntry(list: ParsedList, entry: ListEntry): string {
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
