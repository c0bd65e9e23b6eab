import type { Task } from "../../base/pool/task.ts";
import type { CompiledRule } from "../../syntax/structural/compile.ts";
import type { TextMatches } from "../../syntax/structural/types.ts";
import type { Sought } from "../../syntax/structural/unparsed.ts";

export interface Unmatched {
  readonly language: string;
  /** Files share these, so a batch carries each once. */
  readonly rules: readonly CompiledRule[];
  readonly text: Uint8Array;
  readonly path: string;
  /** What to look for in the code that the rules do not run on. */
  readonly sought: readonly Sought[];
  /** The question can be asked of the code in its own language. */
  readonly isParsed: boolean;
}

export const matchFilesTask: Task<readonly Unmatched[], TextMatches[]> = {
  name: "match files",
  async run(files) {
    const { runRules } = await import("../../syntax/structural/match-text.ts");
    const { unparsedInFile } = await import("../../syntax/structural/unparsed.ts");
    const results: TextMatches[] = [];
    for (const { rules, language, text, path, sought, isParsed } of files) {
      const bytes = Buffer.from(text.buffer, text.byteOffset, text.length);
      const result = await runRules(rules, language, bytes);
      const others = sought.length > 0 ? unparsedInFile(path, bytes, sought, isParsed) : [];
      results.push({ ...result, unparsed: (result.unparsed ?? []).concat(others) });
    }
    return results;
  },
};
