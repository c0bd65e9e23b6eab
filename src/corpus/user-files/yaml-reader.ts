import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  type Node,
  parseDocument,
  type YAMLMap,
} from "yaml";
import { DowseError } from "../../base/errors.ts";
import { redact } from "../../sources/git/url.ts";
import { nearestName } from "../../text/edit-distance.ts";
import { exceededLimitIn, lineAt, pasteErrorIn } from "../../text/yaml.ts";

/** Makes the error for a mistake on a line. */
export type ErrorAtLine = (line: number, why: string) => DowseError;

export type YamlFields = Map<string, { readonly key: Node; readonly value: unknown }>;

/** Reads a YAML file that people edit, and names the line of each mistake. Every value is text, so that 1.10 stays itself. */
export class YamlReader {
  protected readonly text: string;
  protected readonly document: Document;
  readonly #lines = new LineCounter();
  readonly #errorAt: ErrorAtLine;

  constructor(text: string, errorAt: ErrorAtLine) {
    this.text = text;
    this.#errorAt = errorAt;
    const excess = exceededLimitIn(text);
    if (excess) throw errorAt(lineAt(text, excess.offset), excess.why);
    // A pretty error would quote the line, and with it any password.
    this.document = parseDocument(text, { schema: "failsafe", prettyErrors: false, lineCounter: this.#lines });
  }

  /** The keys at the top, once the syntax and the version are right. */
  protected top(version: number, whyEmpty: string): YAMLMap {
    const { contents, errors, warnings } = this.document;
    const [error] = [...errors, ...warnings];
    const slip = error || !isMap(contents) ? pasteErrorIn(this.text) : undefined;
    if (slip) throw this.mistake(slip.offset, slip.why);
    if (error) {
      const remedy = "check the indentation, and quote a value that starts with a sign such as *";
      throw this.mistake(error.pos[0], `${error.message.replace(/: .*/s, "")}; ${remedy}`);
    }
    if (!isMap(contents)) throw this.mistake(contents, whyEmpty);
    // Before any other key, since a later version may have others.
    const node = contents.get("version", true);
    const found = isScalar(node) ? Number(node.value) : Number.NaN;
    if (found > version) throw this.mistake(node, `version ${found} is of a later dowse; upgrade dowse`);
    if (found !== version) throw this.mistake(node, `the version is missing or unknown; write "version: ${version}"`);
    return contents;
  }

  protected fields(node: unknown, allowed: readonly string[], form: string): YamlFields {
    const map = this.resolve(node);
    if (!isMap(map)) throw this.mistake(node, `an entry is keys with values; ${form}`);
    const fields: YamlFields = new Map();
    for (const { key, value } of map.items) {
      const name = isScalar(key) ? String(key.value) : "";
      if (!isScalar(key) || !allowed.includes(name)) {
        const nearest = nearestName(name.toLowerCase(), allowed);
        const remedy = nearest ? `did you mean ${nearest}?` : `use one of ${allowed.join(", ")}`;
        throw this.mistake(key, `unknown key ${JSON.stringify(redact(name))}; ${remedy}`);
      }
      if (!value) throw this.mistake(key, `${name} has no value; give it one, or leave it out`);
      fields.set(name, { key, value });
    }
    return fields;
  }

  /** Reads one text. What `read` refuses is blamed on its line. */
  protected value<T>(node: unknown, name: string, read: (text: string) => T): T {
    const scalar = this.resolve(node);
    if (!isScalar(scalar)) throw this.mistake(node, `${name} takes text, not a list or keys; put it in quotes`);
    if (!scalar.value || (scalar.type === "PLAIN" && /^(~|null)$/.test(String(scalar.value)))) {
      throw this.mistake(node, `${name} has no value; give it one, or leave it out`);
    }
    try {
      return read(String(scalar.value));
    } catch (error) {
      throw error instanceof DowseError ? this.mistake(node, error.message) : error;
    }
  }

  protected resolve(node: unknown): unknown {
    const target = isAlias(node) ? node.resolve(this.document) : node;
    if (target === undefined) throw this.mistake(node, "to YAML, * starts an alias; put the pattern in quotes");
    return target;
  }

  protected lineOf(place: unknown): number {
    const offset = typeof place === "number" ? place : isNode(place) ? place.range?.[0] : 0;
    return this.#lines.linePos(offset ?? 0).line || 1;
  }

  protected mistake(place: unknown, why: string): DowseError {
    return this.#errorAt(this.lineOf(place), why);
  }
}

export function parseSwitch(name: string, text: string): boolean {
  if (/^(true|yes|false|no)$/i.test(text)) return /^[ty]/i.test(text);
  throw new DowseError("bad-argument", `${name} is neither true nor false; write one of the two`);
}
