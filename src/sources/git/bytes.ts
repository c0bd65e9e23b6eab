// Git's output is read as Latin-1, which keeps every byte, and only the names that are not ASCII are decoded again.
import { pathFromBytes, pathToBytes } from "../../text/paths.ts";

const NOT_ASCII = /\P{ASCII}/u;

export const fromRaw = (raw: string): string => (NOT_ASCII.test(raw) ? pathFromBytes(Buffer.from(raw, "latin1")) : raw);

export const toRaw = (name: string): string => (NOT_ASCII.test(name) ? pathToBytes(name).toString("latin1") : name);

export const linesOf = (output: string): string[] => output.split("\n").slice(0, -1);

export const asInput = (lines: readonly string[]): Buffer =>
  Buffer.from(lines.map((line) => `${line}\n`).join(""), "latin1");
