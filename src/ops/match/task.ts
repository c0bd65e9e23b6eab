import type { Task } from "../../base/pool/task.ts";
import type { CompiledRule } from "../../syntax/structural/compile/compile.ts";
import type { SoughtPattern } from "../../syntax/structural/run/unparsed.ts";
import type { TextMatches } from "../../syntax/structural/types.ts";

export interface FileToMatch {
  readonly language: string;
  /** Files share these, so a batch carries each once. */
  readonly rules: readonly CompiledRule[];
  readonly text: Uint8Array;
  readonly path: string;
  /** What to look for in the code that the rules do not run on. */
  readonly sought: readonly SoughtPattern[];
  /** The question can be asked of the code in its own language. */
  readonly isParsed: boolean;
}

export const matchFilesTask: Task<readonly FileToMatch[], TextMatches[]> = {
  name: "match files",
  async run(files) {
    const { runRules } = await import("../../syntax/structural/run/run-rules.ts");
    const { unparsedInFile } = await import("../../syntax/structural/run/unparsed.ts");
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
