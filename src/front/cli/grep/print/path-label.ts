import { locate } from "../../../../ops/grep/files.ts";
import { ByteWriter } from "./byte-writer.ts";
import { LINK_END, linkPath, linkStart } from "./hyperlinks.ts";
import type { PrintOptions } from "./options.ts";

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
