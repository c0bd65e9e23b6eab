import type { Matcher } from "./matcher.ts";

/** Text, or the number of a group. */
export type ReplacementPart = string | number;

/**
 * Reads ripgrep's replacement syntax, in which `$1`, `$name` and `${name}` stand for groups and `$$` for a dollar.
 * A reference to a group that the pattern lacks stands for nothing, and `onUnknown` hears of it.
 */
export function parseReplacement(
  template: string,
  { groupNames }: Matcher,
  onUnknown?: (reference: string) => void,
): ReplacementPart[] {
  return Array.from(template.matchAll(/\$\$|\$(\w+)|\$\{(\w+)\}|\$|[^$]+/g), ([token, bare, braced]) => {
    const name = bare ?? braced;
    if (name === undefined) return token === "$$" ? "$" : token;
    const group = /^\d+$/.test(name) ? Number(name) : groupNames.indexOf(name);
    if (group >= 0 && group < groupNames.length) return group;
    onUnknown?.(token);
    return "";
  });
}
