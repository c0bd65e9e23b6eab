import { LANGUAGE_TABLE, NAMES_BY_TYPE } from "./languages.generated.ts";

let table: string[][] | undefined;
let byEnding: Map<string, string> | undefined;
let byName: Map<string, string> | undefined;

function tableRows(): readonly string[][] {
  table ??= LANGUAGE_TABLE.split("\n").map((line) => line.split("\t"));
  return table;
}

/** Languages by `.extension`, in lower case, and by `/filename`. */
function endings(): Map<string, string> {
  if (byEnding) return byEnding;
  byEnding = new Map();
  for (const row of tableRows()) for (let i = 3; i < row.length; i++) byEnding.set(row[i], row[0]);
  return byEnding;
}

/** A file's language, as GitHub Linguist names it, judged by the file's name alone. */
export function languageOf(path: string): string | null {
  const languages = endings();
  const filename = path.slice(path.lastIndexOf("/") + 1);
  let language = languages.get(`/${filename}`);
  // The longest extension decides: `config.h.in` is C.
  for (let dot = filename.indexOf("."); !language && dot >= 0; dot = filename.indexOf(".", dot + 1)) {
    language = languages.get(filename.slice(dot).toLowerCase());
  }
  return language ?? null;
}

/** Whether Linguist gives a language this type. One that has none of them is for programming. */
export const hasType = (language: string | null, type: keyof typeof NAMES_BY_TYPE): boolean =>
  NAMES_BY_TYPE[type].includes(`\t${language}\t`);

export const isProseOrData = (language: string | null): boolean =>
  hasType(language, "prose") || hasType(language, "data");

/** Languages by each name and alias, in lower case and with hyphens for spaces. */
export function languageNames(): ReadonlyMap<string, string> {
  if (byName) return byName;
  byName = new Map();
  const rows = tableRows();
  for (const [name, , aliases] of rows)
    for (const alias of aliases.split(",")) if (alias) byName.set(plain(alias), name);
  for (const [name] of rows) byName.set(plain(name), name);
  return byName;
}

const plain = (name: string): string => name.toLowerCase().replaceAll(" ", "-");

/** The language with this name, alias or extension, in any case: `C++`, `cpp`, `golang`, `py`. */
export function languageNamed(name: string): string | undefined {
  const key = plain(name);
  return languageNames().get(key) ?? endings().get(key.startsWith(".") ? key : `.${key}`);
}

/** A language, and those that Linguist counts as its dialects: TypeScript and TSX. */
export function withDialects(language: string): Set<string> {
  const dialects = tableRows().filter((row) => row[1] === language);
  return new Set([language, ...dialects.map(([name]) => name)]);
}
