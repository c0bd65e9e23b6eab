// The list is YAML, described in docs/repositories.md. Every value is read as text, so that the branch 1.10 stays itself.
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Node, parseDocument, type YAMLSeq } from "yaml";
import { DowseError } from "../../model/errors.ts";
import { parseGitUrl, redact } from "../../sources/git/url.ts";
import { compileGlob } from "../../sources/glob.ts";
import { checkName } from "../../sources/hosts/names.ts";
import { HOST_KINDS, hostSource, type Source } from "../../sources/hosts/source.ts";
import { nearestName } from "../../text/nearest-name.ts";
import { type Entry, type EntryOptions, keyOf, nameOf, OPTIONS } from "./entries.ts";

export const VERSION = 1;

export interface ParsedList {
  readonly text: string;
  readonly document: Document;
  /** Its items are the entries. */
  readonly sequence: YAMLSeq;
  readonly entries: readonly Entry[];
}

/** Makes the error for a mistake on a line. */
export type Blame = (line: number, why: string) => DowseError;

type Fields = Map<string, { readonly key: Node; readonly value: unknown }>;

const KINDS = ["directory", "folder", "git", ...HOST_KINDS] as const;
const HOST_KEYS = ["url", ...OPTIONS];
const KEYS_OF: Partial<Record<Source["kind"], readonly string[]>> = {
  directory: ["name"],
  folder: ["name", "include", "exclude"],
  git: ["name", "branches", "tags"],
};
const RESTORE = `restore the file, or for an empty list write "version: ${VERSION}" and "repositories: []"`;

/** Relative paths start from the directory of `path`. */
export const parseList = (text: string, path: string, blame: Blame): ParsedList =>
  new ListReader(text, dirname(path), blame).read();

class ListReader {
  readonly #text: string;
  readonly #directory: string;
  readonly #blame: Blame;
  readonly #document: Document;

  constructor(text: string, directory: string, blame: Blame) {
    this.#text = text;
    this.#directory = directory;
    this.#blame = blame;
    // A pretty error would quote the line, and with it any password.
    this.#document = parseDocument(text, { schema: "failsafe", prettyErrors: false });
  }

  read(): ParsedList {
    const { contents, errors, warnings } = this.#document;
    const [error] = [...errors, ...warnings];
    if (error) {
      const remedy = "check the indentation, and quote a value that starts with a sign such as *";
      throw this.#mistake(error.pos[0], `${error.message.replace(/: .*/s, "")}; ${remedy}`);
    }
    if (!isMap(contents)) throw this.#mistake(contents, `there is no list here; ${RESTORE}`);
    // First, since a later version may have other keys.
    this.#checkVersion(contents.get("version", true));
    const list = this.#fields(contents, ["version", "repositories"]).get("repositories");
    const sequence = list?.value;
    if (!isSeq(sequence)) {
      throw this.#mistake(list?.key, `"repositories" has no entries that start with "- "; ${RESTORE}`);
    }
    const entries = sequence.items.map((item) => this.#entry(item));
    this.#checkDistinct(entries, sequence.items);
    return { text: this.#text, document: this.#document, sequence, entries };
  }

  #checkVersion(node: unknown): void {
    const version = isScalar(node) ? Number(node.value) : Number.NaN;
    if (version > VERSION) throw this.#mistake(node, `version ${version} is of a later dowse; upgrade dowse`);
    if (version !== VERSION)
      throw this.#mistake(node, `the version is missing or unknown; write "version: ${VERSION}"`);
  }

  #checkDistinct(entries: readonly Entry[], items: readonly unknown[]): void {
    const first = new Map<string, unknown>();
    const claim = (key: string, item: unknown, why: (line: number) => string) => {
      if (first.has(key)) throw this.#mistake(item, why(this.#lineOf(first.get(key))));
      first.set(key, item);
    };
    for (const [i, entry] of entries.entries()) {
      claim(keyOf(entry), items[i], (line) => `this source is already listed on line ${line}; keep one entry for it`);
      const name = nameOf(entry);
      const taken = (line: number) => `the name ${name} is taken by line ${line}; give one of them another name`;
      if (name) claim(name.toLowerCase(), items[i], taken);
    }
  }

  #entry(item: unknown): Entry {
    const fields = this.#fields(item, [...KINDS, ...HOST_KEYS]);
    const [kind, second] = KINDS.filter((name) => fields.has(name));
    if (!kind) throw this.#mistake(item, `the entry has no source; give it one of ${KINDS.join(", ")}`);
    if (second) throw this.#mistake(item, `the entry has both ${kind} and ${second}; start each entry with "- "`);
    const allowed = KEYS_OF[kind] ?? HOST_KEYS;
    for (const [name, { key }] of fields) {
      if (name === kind || allowed.includes(name)) continue;
      throw this.#mistake(key, `a ${kind} entry takes no ${name}, only ${allowed.join(", ")}; leave it out`);
    }
    const options = OPTIONS.filter((name) => fields.has(name)).map((name) => [
      name,
      this.#option(name, fields.get(name)?.value, kind),
    ]);
    return { ...this.#source(kind, fields), ...(Object.fromEntries(options) as EntryOptions) };
  }

  #source(kind: Source["kind"], fields: Fields): Source {
    const node = fields.get(kind)?.value;
    if (kind === "directory" || kind === "folder")
      return { kind, path: this.#value(node, kind, (text) => this.#path(text)) };
    if (kind === "git") return { kind, url: this.#value(node, kind, (text) => this.#url(text)) };
    const base = fields.get("url")?.value;
    const url = base ? this.#value(base, "url", (text) => hostSource(kind, "any", this.#url(text)).url) : undefined;
    return this.#value(node, kind, (owner) => hostSource(kind, owner, url));
  }

  #option(name: (typeof OPTIONS)[number], node: unknown, kind: Source["kind"]): EntryOptions[typeof name] {
    if (name === "forks" || name === "archived") return this.#value(node, name, (text) => parseSwitch(name, text));
    if (name === "name") {
      return this.#value(node, name, (text) => {
        checkName(text, kind === "directory" || kind === "git" ? "repository" : "org");
        return text;
      });
    }
    const globs = this.#resolve(node);
    return (isSeq(globs) ? globs.items : [globs]).map((glob) => this.#value(glob, name, checkedGlob));
  }

  #path(text: string): string {
    if (text.includes("://")) throw new DowseError("bad-argument", "this is a URL; list it under git");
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

  #fields(node: unknown, known: readonly string[]): Fields {
    const map = this.#resolve(node);
    if (!isMap(map)) throw this.#mistake(node, 'an entry is keys with values; write it as "- git: URL"');
    const fields: Fields = new Map();
    for (const { key, value } of map.items) {
      const name = isScalar(key) ? String(key.value) : "";
      if (!isScalar(key) || !known.includes(name)) {
        const nearest = nearestName(name.toLowerCase(), known);
        const remedy = nearest ? `did you mean ${nearest}?` : `use one of ${known.join(", ")}`;
        throw this.#mistake(key, `unknown key ${JSON.stringify(redact(name))}; ${remedy}`);
      }
      if (!value) throw this.#mistake(key, `${name} has no value; give it one, or leave it out`);
      fields.set(name, { key, value });
    }
    return fields;
  }

  /** Reads one text. What `read` refuses is blamed on its line. */
  #value<T>(node: unknown, name: string, read: (text: string) => T): T {
    const scalar = this.#resolve(node);
    if (!isScalar(scalar)) throw this.#mistake(node, `${name} takes text, not a list or keys; put it in quotes`);
    if (!scalar.value || (scalar.type === "PLAIN" && /^(~|null)$/.test(String(scalar.value)))) {
      throw this.#mistake(node, `${name} has no value; give it one, or leave it out`);
    }
    try {
      return read(String(scalar.value));
    } catch (error) {
      throw error instanceof DowseError ? this.#mistake(node, error.message) : error;
    }
  }

  #resolve(node: unknown): unknown {
    const target = isAlias(node) ? node.resolve(this.#document) : node;
    if (target === undefined) throw this.#mistake(node, "to YAML, * starts an alias; put the pattern in quotes");
    return target;
  }

  #lineOf(place: unknown): number {
    const offset = typeof place === "number" ? place : isNode(place) ? place.range?.[0] : 0;
    return this.#text.slice(0, offset).split("\n").length;
  }

  #mistake(place: unknown, why: string): DowseError {
    return this.#blame(this.#lineOf(place), why);
  }
}

function checkedGlob(glob: string): string {
  compileGlob(glob);
  return glob;
}

function parseSwitch(name: string, text: string): boolean {
  if (/^(true|yes|false|no)$/i.test(text)) return /^[ty]/i.test(text);
  throw new DowseError("bad-argument", `${name} is neither true nor false; write "${name}: false" to skip them`);
}
