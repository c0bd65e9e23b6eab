// Every file of an index is a container:
//
//   "dowse" 0 and the format version as a u16
//   chunks (see stored-file.ts), whose meaning is up to the kind of file
//   a chunk per column: the bytes of a typed array
//   a chunk of JSON: { facts, columns: { name: [start, end] } }
//   that chunk's size, as a u32
//
// All numbers are little-endian. One version covers all kinds of file. It must also rise when words or keys change, as
// they do with the regex engine's Unicode version. An index of another version is rebuilt.
import { crc32 } from "node:zlib";
import { CHECKSUM_BYTES } from "../segment/format.ts";
import type { Sink } from "./directory.ts";
import { damaged, readAt, readChunk, type StoredFile } from "./stored-file.ts";

const FORMAT_VERSION = 1;
const MAGIC = "dowse\0";
const HEADER_BYTES = MAGIC.length + 2;
const FOOTER_BYTES = 4;
const BUFFER_BYTES = 256 << 10;
/** Wide enough to align any typed array that follows. */
const FLAG_BYTES = 8;

type Column = Uint8Array | Uint32Array | Float64Array;
export type Columns = Record<string, Column>;

interface ColumnType<T> {
  new (buffer: ArrayBufferLike, offset: number, length: number): T;
  readonly BYTES_PER_ELEMENT: number;
}

type ColumnTypes = Record<string, ColumnType<Column> & { readonly prototype: Column }>;
export type ColumnsOf<Types extends ColumnTypes> = { readonly [Name in keyof Types]: Types[Name]["prototype"] };

interface TableOfContents<Facts> {
  readonly facts: Facts;
  readonly columns: Record<string, [start: number, end: number]>;
}

const bytesOf = (column: Column): Uint8Array => new Uint8Array(column.buffer, column.byteOffset, column.byteLength);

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
    const contents: TableOfContents<unknown> = { facts, columns: {} };
    for (const [name, column] of Object.entries(columns)) {
      const start = this.position;
      this.addChunk(bytesOf(column));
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

function readTableOfContents<Facts>(file: StoredFile): TableOfContents<Facts> {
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
  return JSON.parse(new TextDecoder().decode(readChunk(file, end - size, end)));
}

/**
 * Room for a container's columns that all threads share. The thread that first needs a column reads it, and then sets its
 * flag. Two that race write the same bytes, so no lock is needed, and none is left behind by a thread that is ended.
 */
export interface SharedColumns<Facts> {
  readonly contents: TableOfContents<Facts>;
  readonly memory: SharedArrayBuffer;
  /** Where each column's flag is in `memory`. Its bytes follow after FLAG_BYTES. */
  readonly offsets: Record<string, number>;
}

export class Container<Facts> {
  readonly file: StoredFile;
  readonly facts: Facts;
  readonly #contents: TableOfContents<Facts>;
  #shared: SharedColumns<Facts> | undefined;

  constructor(file: StoredFile, shared?: SharedColumns<Facts>) {
    this.file = file;
    this.#contents = shared?.contents ?? readTableOfContents(file);
    this.facts = this.#contents.facts;
    this.#shared = shared;
  }

  /** Reads a column anew, unless the columns are shared. */
  column<T extends Column>(name: string, type: ColumnType<T>): T {
    const span = this.#contents.columns[name];
    if (!span) throw damaged(this.file.path, `lacks its column ${name}`);
    const read = (): Uint8Array => readChunk(this.file, ...span);
    const bytes = this.#shared ? sharedColumn(this.#shared, name, read) : read();
    return new type(bytes.buffer, bytes.byteOffset, bytes.length / type.BYTES_PER_ELEMENT);
  }

  columns<Types extends ColumnTypes>(types: Types): ColumnsOf<Types> {
    const columns = Object.entries(types).map(([name, type]) => [name, this.column(name, type)]);
    return Object.fromEntries(columns);
  }

  /** Keeps the columns in shared memory from now on, starting with those that are `loaded`. It reads nothing. */
  share(loaded: Columns): SharedColumns<Facts> {
    const offsets: Record<string, number> = {};
    let size = 0;
    for (const [name, [start, end]] of Object.entries(this.#contents.columns)) {
      offsets[name] = size;
      size += FLAG_BYTES * Math.ceil(1 + (end - start) / FLAG_BYTES);
    }
    this.#shared = { contents: this.#contents, memory: new SharedArrayBuffer(size), offsets };
    for (const [name, column] of Object.entries(loaded)) sharedColumn(this.#shared, name, () => bytesOf(column));
    return this.#shared;
  }
}

function sharedColumn({ contents, memory, offsets }: SharedColumns<unknown>, name: string, read: () => Uint8Array) {
  const [start, end] = contents.columns[name];
  const isLoaded = new Int32Array(memory, offsets[name], 1);
  const bytes = new Uint8Array(memory, offsets[name] + FLAG_BYTES, end - start - CHECKSUM_BYTES);
  if (Atomics.load(isLoaded, 0) === 0) {
    // Reading in place would show the other threads bytes whose checksum is not checked yet.
    bytes.set(read());
    Atomics.store(isLoaded, 0, 1);
  }
  return bytes;
}
