import type { CallOptions } from "../../model/corpus.ts";
import type { AnswerOf, ArgumentsOf, Ask, OperationName } from "../../ops/table.ts";

/** A file as an answer names it. */
export interface FileName {
  readonly repo?: string;
  readonly path: string;
}

/** What the tools ask: the library, a server's threads, or a server far away. */
export interface Codebase {
  readonly ask: Ask;
  /** How an agent names a file. The tools that take a path take this. */
  pathOf(file: FileName): string;
}

export const pathWithRepository = ({ repo, path }: FileName): string => (path ? `${repo}/${path}` : `${repo}`);

/** What a server lets one caller read. */
export const servedCodebase = (ask: Ask): Codebase => ({ ask, pathOf: pathWithRepository });

/** An answer with what is to be told besides it. */
export async function askNoted<Name extends OperationName>(
  { ask }: Codebase,
  name: Name,
  args: ArgumentsOf<Name>,
  signal: AbortSignal,
): Promise<AnswerOf<Name> & { readonly notices: readonly string[] }> {
  const notices: string[] = [];
  const call: CallOptions = { signal, audience: "program", onNotice: (notice) => notices.push(notice) };
  const answer = await ask(name, { ...args, ...call });
  return Object.assign(answer as AnswerOf<Name> & object, { notices });
}
