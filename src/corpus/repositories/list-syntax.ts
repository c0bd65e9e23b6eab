// The list is YAML, described in docs/repositories.md.
import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { type Document, isSeq, type YAMLSeq } from "yaml";
import { DowseError } from "../../base/errors.ts";
import { parseGitUrl } from "../../sources/git/url.ts";
import { compileGlob } from "../../sources/glob.ts";
import { checkName } from "../../sources/hosts/names.ts";
import { HOST_KINDS, hostSource, type Source } from "../../sources/hosts/source.ts";
import { type Blame, type Fields, parseSwitch, YamlReader } from "../user-files/yaml-reader.ts";
import { type Entry, type EntryOptions, keyOf, nameOf, OPTIONS } from "./entries.ts";

const VERSION = 1;

export interface ParsedList {
  readonly text: string;
  readonly document: Document;
  /** Its items are the entries. */
  readonly sequence: YAMLSeq;
  readonly entries: readonly Entry[];
}

const KINDS = ["directory", "folder", "git", ...HOST_KINDS] as const;
const HOST_KEYS = ["url", ...OPTIONS];
const KEYS_OF: Partial<Record<Source["kind"], readonly string[]>> = {
  directory: ["name"],
  folder: ["name", "include", "exclude"],
  git: ["name", "branches", "tags"],
};
const RESTORE = `restore the file, or for an empty list write "version: ${VERSION}" and "repositories: []"`;

/** Relative paths start from `directory`. Without one they are refused. */
export const parseList = (text: string, directory: string | undefined, blame: Blame): ParsedList =>
  new ListReader(text, directory, blame).read();

class ListReader extends YamlReader {
  readonly #directory: string | undefined;

  constructor(text: string, directory: string | undefined, blame: Blame) {
    super(text, blame);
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

  #checkDistinct(entries: readonly Entry[], items: readonly unknown[]): void {
    const first = new Map<string, unknown>();
    const claim = (key: string, item: unknown, why: (line: number) => string) => {
      if (first.has(key)) throw this.mistake(item, why(this.lineOf(first.get(key))));
      first.set(key, item);
    };
    for (const [i, entry] of entries.entries()) {
      claim(
        keyOf(entry),
        items[i],
        (line) => `this source is already listed on line ${line}; make any change in that entry`,
      );
      const name = nameOf(entry);
      const taken = (line: number) => `the name ${name} is taken by line ${line}; give one of them another name`;
      if (name) claim(name.toLowerCase(), items[i], taken);
    }
  }

  #entry(item: unknown): Entry {
    const fields = this.fields(item, [...KINDS, ...HOST_KEYS], 'write it as "- git: URL"');
    const [kind, second] = KINDS.filter((name) => fields.has(name));
    if (!kind) throw this.mistake(item, `the entry has no source; give it one of ${KINDS.join(", ")}`);
    if (second) throw this.mistake(item, `the entry has both ${kind} and ${second}; start each entry with "- "`);
    const allowed = KEYS_OF[kind] ?? HOST_KEYS;
    for (const [name, { key }] of fields) {
      if (name === kind || allowed.includes(name)) continue;
      throw this.mistake(key, `a ${kind} entry takes no ${name}, only ${allowed.join(", ")}; leave it out`);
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
      return { kind, path: this.value(node, kind, (text) => this.#path(text)) };
    if (kind === "git") return { kind, url: this.value(node, kind, (text) => this.#url(text)) };
    const base = fields.get("url")?.value;
    const url = base ? this.value(base, "url", (text) => hostSource(kind, "any", this.#url(text)).url) : undefined;
    return this.value(node, kind, (owner) => hostSource(kind, owner, url));
  }

  #option(name: (typeof OPTIONS)[number], node: unknown, kind: Source["kind"]): EntryOptions[typeof name] {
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
