// How a path is printed, and the formats of the hyperlinks around it.
import { DowseError } from "../../../../base/errors.ts";
import { urlPathOf } from "../../../../base/platform.ts";
import { locate } from "../../../../ops/grep/files.ts";
import { realPath } from "../../../../sources/entries.ts";
import { pathToBytes } from "../../../../text/paths.ts";
import { ByteWriter } from "./byte-writer.ts";
import type { LinkFormat, PrintOptions } from "./options.ts";

const SLASH = 0x2f;

/** Prints the path of the current file, coloured and linked. Nothing is computed for a path that is never printed. */
export class PathLabel {
  readonly #options: PrintOptions;
  readonly #out: ByteWriter;
  readonly #encoded = new ByteWriter();
  #path = "";
  /** Null until it is looked up. */
  #linkPath: string | undefined | null = null;

  constructor(options: PrintOptions, out: ByteWriter) {
    this.#options = options;
    this.#out = out;
  }

  set(path: string): void {
    this.#path = path;
    this.#encoded.rewind();
    this.#linkPath = null;
  }

  write(): void {
    const { palette } = this.#options;
    if (this.#encoded.length === 0) this.#encode();
    this.#out.escape(palette.path);
    this.#out.append(this.#encoded);
    this.#out.escape(palette.reset);
  }

  writeLinked(): void {
    const isLinked = this.startLink(1, 1);
    this.write();
    if (isLinked) this.#out.escape(LINK_END);
  }

  /** Writes the linked path, and then a NUL if one was asked for, or else `ending`. */
  writeBefore(ending: Uint8Array): void {
    this.writeLinked();
    if (this.#options.nullAfterPath) this.#out.byte(0);
    else this.#out.put(ending);
  }

  /** Whether a link was started, which `LINK_END` must then end. */
  startLink(line: number, column: number): boolean {
    const { link, cwd } = this.#options;
    if (!link) return false;
    if (this.#linkPath === null) this.#linkPath = linkPath(locate(cwd, this.#path));
    if (this.#linkPath === undefined) return false;
    this.#out.escape(linkStart(link, { path: this.#linkPath, line, column }));
    return true;
  }

  #encode(): void {
    const { pathSeparator } = this.#options;
    this.#encoded.text(this.#path);
    if (pathSeparator === undefined) return;
    const { bytes, length } = this.#encoded;
    for (let at = 0; at < length; at++) if (bytes[at] === SLASH) bytes[at] = pathSeparator;
  }
}

const editor = (scheme: string): string => `${scheme}://file{path}:{line}:{column}`;
const opener = (scheme: string): string => `${scheme}://open?url=file://{path}&line={line}&column={column}`;

const ALIASES = new Map([
  ["default", "file://{host}{path}"],
  ["none", ""],
  ["cursor", editor("cursor")],
  ["file", "file://{host}{path}"],
  ["grep+", "grep+://{path}:{line}"],
  ["kitty", "file://{host}{path}#{line}"],
  ["macvim", opener("mvim")],
  ["textmate", opener("txmt")],
  ["vscode", editor("vscode")],
  ["vscode-insiders", editor("vscode-insiders")],
  ["vscodium", editor("vscodium")],
]);

export const LINK_END = Buffer.from("\x1b]8;;\x1b\\");

/** Reads a format or an alias of one, and fills in what is the same in every link. Undefined stands for no links. */
export function linkFormatOf(
  given: string,
  constants: Record<"host" | "wslprefix", () => string>,
): LinkFormat | undefined {
  const format = ALIASES.get(given) ?? given;
  if (format === "") return undefined;
  const refuse = (reason: string): never => {
    throw new DowseError("bad-argument", `--hyperlink-format ${given}: ${reason}`);
  };
  const parts = [""];
  for (const [token, name] of format.matchAll(/\{\{|\}\}|\{([^}]*)\}|./gs)) {
    if (name === "path" || name === "line" || name === "column") parts.push(name, "");
    else if (name === "host" || name === "wslprefix") parts[parts.length - 1] += constants[name]();
    else if (name !== undefined) refuse(`${token} is none of {path}, {line}, {column}, {host} and {wslprefix}`);
    else if (token === "{" || token === "}")
      refuse(`a brace has no partner; write ${token}${token} for the brace itself`);
    else parts[parts.length - 1] += token === "{{" || token === "}}" ? token[0] : token;
  }
  if (!uses(parts, "path")) refuse(`it must hold {path}, or be one of ${[...ALIASES.keys()].join(", ")}`);
  if (uses(parts, "column") && !uses(parts, "line")) refuse("{column} needs {line} too");
  if (!/^[a-z\d+.-]+:/i.test(format)) refuse("it must start with a scheme, such as file:");
  return parts;
}

export function uses(format: LinkFormat, variable: "path" | "line" | "column"): boolean {
  return format.some((part, i) => i % 2 === 1 && part === variable);
}

/** A file's real path as it stands in a link, if it has one. */
function linkPath(path: string): string | undefined {
  try {
    const real = urlPathOf(realPath(path));
    return real.replace(/[^\w/:.~\x80-\uffff-]/g, (char) => `%${Buffer.from(char).toString("hex").toUpperCase()}`);
  } catch {
    return undefined;
  }
}

function linkStart(format: LinkFormat, values: Record<string, string | number>): Buffer {
  return pathToBytes(`\x1b]8;;${format.map((part, i) => (i % 2 ? values[part] : part)).join("")}\x1b\\`);
}
