import { readFileSync, type Stats, statSync } from "node:fs";
import { DowseError, reasonOf } from "../../base/errors.ts";
import { encodingProblemOf } from "../../text/decode.ts";
import { nativePath, pathFromBytes } from "../../text/paths.ts";
import { compileRules, type GlobRule, type GlobState } from "./glob-set.ts";
import { type GlobOptions, type GlobToken, parseGlob } from "./glob-syntax.ts";

/** The tokens of a glob, or an error that quotes it as it was `written`. */
export function tokensOf(glob: string, options: GlobOptions, written = glob): GlobToken[] {
  try {
    return parseGlob(glob, options);
  } catch (cause) {
    throw new DowseError("bad-argument", `error parsing glob '${written}': ${reasonOf(cause)}`, { cause });
  }
}

/** The rule on one line of an ignore file, unless it is blank or a comment. */
export function parseRule(line: string, options: GlobOptions): GlobRule | undefined {
  const written = line.endsWith("\\ ") ? line : line.trimEnd();
  if (written === "" || written.startsWith("#")) return undefined;
  const verdict = written.startsWith("!") ? "include" : "exclude";
  let glob = verdict === "include" ? written.slice(1) : written;
  const isRooted = glob.startsWith("/");
  if (isRooted) glob = glob.slice(1);
  const onlyDirectories = glob.endsWith("/");
  if (onlyDirectories) glob = glob.slice(0, glob.endsWith("\\/") ? -2 : -1);
  if (!isRooted && !glob.includes("/") && glob !== "**") glob = `**/${glob}`;
  // `dir/**` is what the directory holds, and not the directory.
  if (glob.endsWith("/**")) glob += "/*";
  return { tokens: tokensOf(glob, options, written), verdict, onlyDirectories };
}

export interface IgnoreFileOptions {
  readonly ignoreCase?: boolean;
  /** Goes on past a line that is not UTF-8, where ripgrep stops. */
  readonly readsAnyBytes?: boolean;
}

/** The rules of an ignore file in ripgrep's dialect, if it has any. A bad line is reported and passed over. */
export function parseIgnoreFile(
  bytes: Buffer,
  { ignoreCase, readsAnyBytes }: IgnoreFileOptions,
  onProblem: (reason: string) => void,
): GlobState | undefined {
  const text = pathFromBytes(bytes).replace(/^\ufeff+/, "");
  const [lines, misform] = [text.split(/\r?\n/), encodingProblemOf(text)];
  // It is not decoded, so that the same files are ignored as by git and ripgrep.
  if (misform) onProblem(misform);
  const invalid = readsAnyBytes ? -1 : lines.findIndex((line) => !line.isWellFormed());
  const rules: GlobRule[] = [];
  for (const [index, line] of lines.entries()) {
    if (index === invalid) {
      if (!misform) onProblem(`line ${index + 1}: not UTF-8, so the rules from here on have no effect`);
      break;
    }
    try {
      const rule = parseRule(line, { ignoreCase, allowUnclosedClass: true });
      if (rule) rules.push(rule);
    } catch (error) {
      onProblem(`line ${index + 1}: ${reasonOf(error)}`);
    }
  }
  return rules.length > 0 ? compileRules(rules) : undefined;
}

/** Looks at files that rules come from. As in ripgrep, one that cannot be read counts as absent. */
export class RuleFiles {
  private readonly onConsult: ((path: string) => void) | undefined;

  /** `onConsult` hears of each path before it is looked at, whether or not it exists. */
  constructor(onConsult?: (path: string) => void) {
    this.onConsult = onConsult;
  }

  stat(path: string): Stats | undefined {
    this.onConsult?.(path);
    try {
      return statSync(nativePath(path), { throwIfNoEntry: false });
    } catch {
      return undefined;
    }
  }

  read(path: string): Buffer | undefined {
    // Reading a pipe or a device might never end.
    if (!this.stat(path)?.isFile()) return undefined;
    try {
      return readFileSync(nativePath(path));
    } catch {
      return undefined;
    }
  }
}
