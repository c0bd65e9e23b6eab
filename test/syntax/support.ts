import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Analysis, Definition } from "../../src/model/definitions.ts";
import { analyse } from "../../src/syntax/analyse.ts";
import { dialectOf } from "../../src/syntax/dialects.ts";

const folder = join(import.meta.dirname, "samples");

export const samples = readdirSync(folder).map((name) => ({ name, text: readFileSync(join(folder, name)) }));

export function analyseFile(path: string, text: Buffer | string): Promise<Analysis> {
  const dialect = dialectOf(path);
  if (dialect === undefined) throw new Error(`no dialect handles ${path}`);
  return analyse(dialect, Buffer.from(text));
}

export const namesIn = ({ definitions }: Analysis): string[] => definitions.map(({ name }) => name);

export function textsOf(ranges: Uint32Array, text: Buffer): string[] {
  return Array.from({ length: ranges.length / 2 }, (_, i) => text.toString("utf8", ranges[2 * i], ranges[2 * i + 1]));
}

export function showDefinition(definition: Definition): string {
  const { name, kind, container, line, column, firstLine, lastLine, isDeclaration } = definition;
  const path = container === null ? name : `${container} > ${name}`;
  return `${line}:${column} ${kind} ${path} [${firstLine}-${lastLine}]${isDeclaration ? " declared" : ""}`;
}
