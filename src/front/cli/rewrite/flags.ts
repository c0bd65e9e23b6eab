import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { DowseError } from "../../../base/errors.ts";
import type { FlagTable, FlagValues } from "../../../model/flags.ts";
import type { Change } from "../../../ops/rewrite/types.ts";
import { collectWithShorts, patternFlag, readRules } from "../flags/ast-grep.ts";

export const rewriteFlags = {
  pattern: patternFlag,
  rewrite: { short: "r", value: "REPLACEMENT", help: "With --pattern, the replacement" },
  regex: { help: "PATTERN is a regex, and REPLACEMENT may hold $1, $name or $$ for a dollar" },
  word: { help: "PATTERN is one whole word, in exactly that spelling" },
  rename: { help: "PATTERN is a name, changed in code and comments in every style: parse_config, PARSE_CONFIG" },
  rules: { value: "FILE", help: "Apply the fixes of ast-grep rules, with no PATTERN and REPLACEMENT" },
  "ignore-case": { help: "With --regex, match in any case" },
  multiline: { help: "With --regex, let a match span lines" },
  except: { value: "SPELLING", repeats: true, help: "With --rename, leave this spelling as it is" },
  everywhere: { help: "With --rename, also change strings, data and prose" },
  "allow-merge": { help: "With --rename, go on where two names of a file become one" },
  "until-stable": { help: "Rewrite each file again until nothing in it matches" },
  "no-syntax-check": { help: "Change a file even if that adds a syntax error" },
  lang: { short: "l", value: "LANG", help: "Change only files of this language" },
  where: { value: "FILTERS", help: "Change only files that pass these filters, as in 'path:src/ -is:test'" },
  dir: { value: "DIR", help: "Rewrite DIR instead of the current directory" },
  all: { help: "Make a patch for each named repository instead" },
  patches: { value: "DIR", help: "With --all, save the patches as DIR/ORG/NAME.patch" },
  write: { help: "Change the files, instead of printing a diff" },
  "update-all": { short: "U", help: "With --pattern or --rules, the same as --write" },
  interactive: { help: "Ask for each edit, then change the files" },
  check: { help: "Exit with 1 if anything would change, and with 2 if that cannot be told" },
  undo: { help: "Restore the files of this work tree's last rewrite" },
  forget: { help: "With --undo, drop the record of that rewrite and restore nothing" },
  json: { help: "Print the outcome as JSON" },
} as const satisfies FlagTable;

export type RewriteFlags = FlagValues<typeof rewriteFlags>;
type Name = keyof RewriteFlags;

const MODES = ["regex", "word", "rename", "rules"] as const;
const EXCLUSIVE: readonly (readonly Name[])[] = [
  MODES,
  ["pattern", "rules"],
  ["write", "check"],
  ["interactive", "check"],
  ["interactive", "all"],
  ["interactive", "json"],
];
const NEEDS: Partial<Record<Name, Name>> = {
  "ignore-case": "regex",
  multiline: "regex",
  except: "rename",
  everywhere: "rename",
  "allow-merge": "rename",
  patches: "all",
  forget: "undo",
};
const WITH_UNDO: readonly Name[] = ["undo", "forget", "dir", "json"];

function faultOf(flags: RewriteFlags, positionals: readonly string[]): string | undefined {
  const names = Object.keys(flags) as Name[];
  const [first, second] = EXCLUSIVE.map((group) => group.filter((name) => flags[name])).find(([, two]) => two) ?? [];
  if (second) return `--${first} and --${second} exclude each other`;
  const lone = names.find((name) => NEEDS[name] && !flags[NEEDS[name]]);
  if (lone) return `--${lone} goes only with --${NEEDS[lone]}`;
  if (flags.undo) {
    const isAlone = positionals.length === 0 && names.every((name) => WITH_UNDO.includes(name));
    return isAlone ? undefined : "--undo restores all of the last rewrite, and takes only --dir, --forget and --json";
  }
  if ((flags.pattern === undefined) !== (flags.rewrite === undefined))
    return "--pattern (-p) and --rewrite (-r) go together; a rule file is named with --rules";
  if (flags.rules || flags.pattern !== undefined) return undefined;
  // It may be meant as the pattern or the replacement, and must then change no file.
  if (flags["update-all"]) return "-U goes only with --pattern or --rules; use --write";
  if (positionals.length >= 2) return undefined;
  return "rewrite takes a pattern and a replacement, as in `dowse rewrite 'f($A)' 'g($A)'`; to delete, replace by ''";
}

/** The pattern and the replacement are the first of the positionals, however they were given. */
export function readArguments(args: readonly string[], cwd: string): { flags: RewriteFlags; positionals: string[] } {
  const { flags: given, positionals } = collectWithShorts(args, rewriteFlags, ({ flags, positionals }) => {
    const operands = (flags.rules ?? flags.pattern) === undefined ? 2 : 0;
    return (
      positionals.length >= operands && positionals.slice(operands).every((path) => existsSync(resolve(cwd, path)))
    );
  });
  const flags = given["update-all"] ? { ...given, write: true } : given;
  const fault = faultOf(flags, positionals);
  if (fault) throw new DowseError("bad-argument", fault);
  return { flags, positionals: [flags.pattern ?? [], flags.rewrite ?? [], positionals].flat() };
}

/** The change that the arguments ask for, and the paths that they name. */
export function changeOf(flags: RewriteFlags, positionals: string[], cwd: string): [Change, string[]] {
  const absolute = (paths: string[]): string[] => paths.map((path) => resolve(cwd, path));
  if (flags.rules !== undefined)
    return [{ mode: "rules", rules: readRules(cwd, flags.rules), path: flags.rules }, absolute(positionals)];
  const [pattern, replacement, ...paths] = positionals;
  const { multiline, except, everywhere, "allow-merge": allowMerge, "ignore-case": ignoreCase } = flags;
  const mode = (["regex", "word", "rename"] as const).find((name) => flags[name]) ?? "structural";
  return [{ mode, pattern, replacement, ignoreCase, multiline, except, everywhere, allowMerge }, absolute(paths)];
}
