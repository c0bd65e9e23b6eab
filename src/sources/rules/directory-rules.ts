import { withSlashes } from "../../base/platform.ts";
import type { WalkOptions } from "../options.ts";
import { compileTypes } from "./file-types.ts";
import { compileRules, type GlobRule, type GlobState, type GlobVerdict } from "./glob-set.ts";
import { parseRule } from "./ignore-file.ts";
import { descend, firstVerdict, type IgnoreReader, type IgnoreStack, RULE_NAMES } from "./ignore-stack.ts";

/** What the command line says about names, apart from ignore files. */
export interface NameFilters {
  readonly cwd: string;
  readonly hidden: boolean;
  readonly globs: GlobState | undefined;
  /** With a glob that selects, a file that no glob matches is left out. */
  readonly globsSelect: boolean;
  readonly types: GlobState | undefined;
}

export function compileFilters({ cwd, hidden = false, globs = [], types = [] }: WalkOptions): NameFilters {
  // A glob is a line of an ignore file with the opposite meaning.
  const rules = globs
    .flatMap(({ glob, ignoreCase }) => parseRule(glob, { ignoreCase }) ?? [])
    .map((rule): GlobRule => ({ ...rule, verdict: rule.verdict === "include" ? "exclude" : "include" }));
  return {
    cwd,
    hidden,
    globs: rules.length > 0 ? compileRules(rules) : undefined,
    globsSelect: rules.some((rule) => rule.verdict === "include"),
    types: compileTypes(types),
  };
}

/** A directory, by its absolute path and as it is shown. */
export interface DirectoryLocation {
  readonly absolute: string;
  /** What ripgrep prints before its entries: the path as typed and what follows it, with a final slash. */
  readonly shown: string;
}

export function locationBelow({ absolute, shown }: DirectoryLocation, name: string): DirectoryLocation {
  return { absolute: `${absolute}/${name}`, shown: `${shown}${name}/` };
}

/** A shown path as rules that are anchored at the working directory see it. */
export function seenFrom(cwd: string, shown: string): string {
  const path = shown.replace(/^(\.\/){1,2}/, "");
  return path.startsWith(withSlashes(cwd)) ? path.slice(cwd.length).replace(/^\//, "") : path;
}

const NO_FILES: IgnoreStack = { layers: [], usesGit: false };

/** Decides which entries of one directory ripgrep takes. Without a reader, ignore files play no part. */
export class DirectoryRules {
  readonly location: DirectoryLocation;
  private readonly filters: NameFilters;
  private readonly reader: IgnoreReader | undefined;
  private readonly stack: IgnoreStack;
  private readonly ignores: GlobState[];
  private readonly globs: GlobState | undefined;

  /** The rules where a walk starts. The location's absolute path must be real. */
  static at(location: DirectoryLocation, filters: NameFilters, reader?: IgnoreReader): DirectoryRules {
    const stack = reader?.add(reader.above(location.absolute), location.absolute, RULE_NAMES);
    return new DirectoryRules(location, filters, reader, stack);
  }

  private constructor(location: DirectoryLocation, filters: NameFilters, reader?: IgnoreReader, stack = NO_FILES) {
    this.location = location;
    this.filters = filters;
    this.reader = reader;
    this.stack = stack;
    const anchored = (state: GlobState) => state.after(seenFrom(filters.cwd, location.shown));
    this.ignores = stack.layers.map(({ state }) => state);
    if (reader?.anchored.global && stack.usesGit) this.ignores.push(anchored(reader.anchored.global));
    if (reader) this.ignores.push(...reader.anchored.named.map(anchored));
    this.globs = filters.globs && anchored(filters.globs);
  }

  /** The rules of a subdirectory. Its entries, if they are at hand, spare looking for ignore files. */
  enter(name: string, entries?: readonly { readonly name: string }[]): DirectoryRules {
    const location = locationBelow(this.location, name);
    const names = entries ? ruleNamesAmong(entries) : RULE_NAMES;
    const stack = this.reader?.add(descend(this.stack, name), location.absolute, names);
    return new DirectoryRules(location, this.filters, this.reader, stack);
  }

  admits(name: string, isDirectory: boolean): boolean {
    const verdict = this.judge(name, isDirectory);
    return verdict ? verdict === "include" : this.filters.hidden || !isHidden(name);
  }

  /** What a rule says about an entry, if any does. */
  judge(name: string, isDirectory: boolean): GlobVerdict | undefined {
    const byGlob = this.globs?.judge(name, isDirectory);
    if (byGlob) return byGlob;
    if (this.filters.globsSelect && !isDirectory) return "exclude";
    const byFile = firstVerdict(this.ignores, name, isDirectory);
    if (byFile === "exclude" || isDirectory) return byFile;
    return this.filters.types?.judge(hasName(name) ? name : "", false) ?? byFile;
  }
}

/** ripgrep takes whatever ends in a dot for `.` or `..`, which is neither hidden nor of any type. */
const hasName = (name: string): boolean => !name.endsWith(".");
export const isHidden = (name: string): boolean => name[0] === "." && hasName(name);

export function ruleNamesAmong(entries: readonly { readonly name: string }[]): string[] {
  const names: string[] = [];
  for (const { name } of entries) if (name[0] === "." && RULE_NAMES.includes(name)) names.push(name);
  return names;
}
