// Every file of an index is a container:
//
//   "dowse" 0 and the format version as a u16
//   chunks (see chunks.ts), whose meaning is up to the kind of file
//   a chunk per column: the bytes of a typed array
//   a chunk of JSON: { facts, columns: { name: [start, end] } }
//   that chunk's size, as a u32
//
// All numbers are little-endian. One version covers all kinds of file. It must also rise when words or keys change, as
// they do with the regex engine's Unicode version. An index of another version is rebuilt.
import { crc32 } from "node:zlib";
import { CHECKSUM_BYTES } from "../segment/format.ts";
import { readChunk } from "./chunks.ts";
import type { Sink } from "./directory.ts";
import { damaged, readAt, type StoredFile } from "./stored-file.ts";

const FORMAT_VERSION = 1;
const MAGIC = "dowse\0";
const HEADER_BYTES = MAGIC.length + 2;
const FOOTER_BYTES = 4;
const BUFFER_BYTES = 256 << 10;

type Column = Uint8Array | Uint32Array | Float64Array;
export type Columns = Record<string, Column>;

interface ColumnType<T> {
  new (buffer: ArrayBufferLike, offset: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

interface Contents<Facts> {
  readonly facts: Facts;
  readonly columns: Record<string, [start: number, end: number]>;
}

export class ContainerWriter {
  /** Where the next chunk will start. */
  position = HEADER_BYTES;
  readonly #sink: Sink;
  readonly #buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  #buffered = HEADER_BYTES;

  constructor(sink: Sink) {
    this.#sink = sink;
    this.#buffer.writeUInt16LE(FORMAT_VERSION, this.#buffer.write(MAGIC));
  }

  addChunk(payload: Uint8Array): void {
    this.#addUint32(crc32(payload));
    if (payload.length > BUFFER_BYTES - this.#buffered) this.#flush();
    if (payload.length > BUFFER_BYTES) {
      this.#sink.write(payload);
    } else {
      this.#buffer.set(payload, this.#buffered);
      this.#buffered += payload.length;
    }
    this.position += CHECKSUM_BYTES + payload.length;
  }

  /** Writes the rest. The sink is the caller's to close. */
  finish(facts: unknown, columns: Columns): void {
    const contents: Contents<unknown> = { facts, columns: {} };
    for (const [name, column] of Object.entries(columns)) {
      const start = this.position;
      this.addChunk(new Uint8Array(column.buffer, column.byteOffset, column.byteLength));
      contents.columns[name] = [start, this.position];
    }
    const start = this.position;
    this.addChunk(Buffer.from(JSON.stringify(contents)));
    this.#addUint32(this.position - start);
    this.#flush();
  }

  #addUint32(value: number): void {
    if (this.#buffered + 4 > BUFFER_BYTES) this.#flush();
    this.#buffered = this.#buffer.writeUInt32LE(value, this.#buffered);
  }

  #flush(): void {
    this.#sink.write(this.#buffer.subarray(0, this.#buffered));
    this.#buffered = 0;
  }
}

/** Writes a container that has no chunks of its own, and closes the sink. */
export function writeContainer(sink: Sink, facts: unknown, columns: Columns = {}): void {
  try {
    new ContainerWriter(sink).finish(facts, columns);
  } finally {
    sink.close();
  }
}

export class Container<Facts> {
  readonly file: StoredFile;
  readonly facts: Facts;
  readonly #columns: Contents<Facts>["columns"];

  constructor(file: StoredFile) {
    const end = file.size - FOOTER_BYTES;
    if (end < HEADER_BYTES) throw damaged(file.path, "is cut short");
    const edge = Buffer.alloc(HEADER_BYTES);
    readAt(file, edge, 0, HEADER_BYTES);
    if (edge.toString("latin1", 0, MAGIC.length) !== MAGIC) throw damaged(file.path, "is not a file of an index");
    const version = edge.readUInt16LE(MAGIC.length);
    if (version !== FORMAT_VERSION) throw damaged(file.path, `has format ${version}, not ${FORMAT_VERSION}`);
    readAt(file, edge, end, FOOTER_BYTES);
    const size = edge.readUInt32LE();
    if (size <= CHECKSUM_BYTES || size > end - HEADER_BYTES) throw damaged(file.path, "has lost its end");
    const contents: Contents<Facts> = JSON.parse(new TextDecoder().decode(readChunk(file, end - size, end)));
    this.file = file;
    this.facts = contents.facts;
    this.#columns = contents.columns;
  }

  /** Reads a column anew. */
  column<T extends Column>(name: string, type: ColumnType<T>): T {
    if (!this.#columns[name]) throw damaged(this.file.path, `lacks its column ${name}`);
    const bytes = readChunk(this.file, ...this.#columns[name]);
    return new type(bytes.buffer, bytes.byteOffset, bytes.length / type.BYTES_PER_ELEMENT);
  }
}
