import { languageOf } from "../model/languages.ts";
import type { Dialect, NameCharacters } from "./dialect.ts";
import { assembly } from "./languages/assembly.ts";
import { c, cpp } from "./languages/c.ts";
import { csharp } from "./languages/csharp.ts";
import { go } from "./languages/go.ts";
import { groovy } from "./languages/groovy.ts";
import { java } from "./languages/java.ts";
import { javascript, tsx, typescript } from "./languages/javascript.ts";
import { kotlin } from "./languages/kotlin.ts";
import { make } from "./languages/make.ts";
import { php } from "./languages/php.ts";
import { protobuf } from "./languages/protobuf.ts";
import { python } from "./languages/python.ts";
import { ruby } from "./languages/ruby.ts";
import { rust } from "./languages/rust.ts";
import { scala } from "./languages/scala.ts";
import { shell } from "./languages/shell.ts";
import { sql } from "./languages/sql.ts";
import { swift } from "./languages/swift.ts";

/** Raise it whenever the same text may get another analysis, so that stored ones are made again. */
export const EXTRACTOR_VERSION = 3;

/** A dialect's id is its position, and is stored: add at the end. */
export const DIALECTS: readonly Dialect[] = [
  c,
  cpp,
  csharp,
  go,
  java,
  javascript,
  typescript,
  tsx,
  kotlin,
  php,
  python,
  ruby,
  rust,
  scala,
  swift,
  shell,
  groovy,
  assembly,
  make,
  protobuf,
  sql,
];

const byLanguage = new Map<string | null, number>(
  DIALECTS.flatMap((dialect, id) => dialect.languages.map((language) => [language, id] as const)),
);

/** The id of the row that handles a language, if any does. */
export const dialectOfLanguage = (language: string | null): number | undefined => byLanguage.get(language);

export const dialectOf = (path: string): number | undefined => byLanguage.get(languageOf(path));

export function nameCharactersOf(dialect: number | undefined): NameCharacters {
  return { anywhere: "", last: "", ...(dialect === undefined ? {} : DIALECTS[dialect].nameCharacters) };
}
