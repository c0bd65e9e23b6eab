import type { Task } from "../../pool/task.ts";
import type { CompiledRule } from "../../syntax/structural/compile.ts";
import type { TextMatches } from "../../syntax/structural/types.ts";

export interface Unmatched {
  readonly language: string;
  /** Files share these, so a batch carries each once. */
  readonly rules: readonly CompiledRule[];
  readonly text: Uint8Array;
}

export const matchFilesTask: Task<readonly Unmatched[], TextMatches[]> = {
  name: "match files",
  async run(files) {
    const { runRules } = await import("../../syntax/structural/match-text.ts");
    const results: TextMatches[] = [];
    for (const { rules, language, text } of files)
      results.push(await runRules(rules, language, Buffer.from(text.buffer, text.byteOffset, text.length)));
    return results;
  },
};
