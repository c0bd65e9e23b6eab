import { compileRules } from "./rules/glob-set.ts";
import { SLASH } from "./rules/glob-syntax.ts";
import { parseRule } from "./rules/ignore-file.ts";

/**
 * Tests a file's relative path against a glob that is anchored as in `.gitignore`. It also holds below a matching
 * directory. Throws a `DowseError` for a bad glob.
 */
export function compileGlob(glob: string, { ignoreCase }: { ignoreCase?: boolean } = {}): (path: string) => boolean {
  // Alone, a glob is neither a comment nor an exception.
  const rule = parseRule(glob.replace(/^[#!]/, "\\$&"), { ignoreCase, allowUnclosedClass: true });
  if (!rule) return () => false;
  const below = [...rule.tokens, { kind: "byte", byte: SLASH } as const, { kind: "anything" } as const];
  const start = compileRules([rule, { ...rule, tokens: below, onlyDirectories: false }]);
  return (path) => start.judge(path, false) !== undefined;
}
