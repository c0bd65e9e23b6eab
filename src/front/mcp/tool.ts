// What a tool is, and what it asks. Its parameters follow from an operation of the table.

import { z } from "zod";
import type { CallOptions } from "../../model/corpus.ts";
import { type Parameter, parametersOf } from "../../ops/operation.ts";
import { type AnswerOf, type ArgumentsOf, type Ask, type OperationName, operations } from "../../ops/table.ts";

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

/** The codebase as one call of a tool sees it. Its answers come with their notices. */
export interface ToolCall extends Pick<Codebase, "pathOf"> {
  ask<Name extends OperationName>(name: Name, args: ArgumentsOf<Name>): Promise<AnswerOf<Name> & { notices: string[] }>;
}

export const toolCallOf = (codebase: Codebase, signal: AbortSignal): ToolCall => ({
  pathOf: (file) => codebase.pathOf(file),
  async ask(name, args) {
    const notices: string[] = [];
    const call: CallOptions = { signal, audience: "program", onNotice: (notice) => notices.push(notice) };
    return Object.assign((await codebase.ask(name, { ...args, ...call })) as AnswerOf<typeof name> & object, {
      notices,
    });
  },
});

export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType;
  answer(input: never, call: ToolCall): Promise<string>;
}

interface Declaration<Name extends OperationName, Own extends z.ZodRawShape> {
  readonly name: string;
  readonly description: string;
  readonly operation: Name;
  /** What the tool calls some of the operation's parameters. */
  readonly names?: Readonly<Record<string, string>>;
  /** Parameters that it adds, or takes in another way, by the operation's names. */
  readonly own?: Own;
  answer(args: ArgumentsOf<Name> & z.output<z.ZodObject<Own>>, call: ToolCall): Promise<string>;
}

/** Each parameter costs tokens in every conversation, and an agent has no use for these. */
const NOT_OFFERED = new Set(
  "sort explain typosAsLastResort rules repo ref smartCase hidden iglob types typeNot".split(" "),
);
const MAX_TEXT_CHARS = 4000;

export const text = (description: string) => z.string().max(MAX_TEXT_CHARS).describe(description);
const whole = (least: number, most = 2 ** 31) => z.int().min(least).max(most);
export const position = (least: number, description: string) => whole(least).optional().describe(description);
/** A count with a default and a limit that suit the size of an answer. */
export const bounded = (usual: number, most: number, description: string) =>
  whole(1, most).default(usual).describe(description);
export const path = (description: string) =>
  text(description).overwrite((given) => given.replace(/^\.(\/|$)|(?<=.)\/$/g, ""));

function schemaOf(parameter: Parameter): z.ZodType {
  switch (parameter.type) {
    case "text":
      return text("");
    case "list":
      return z.array(z.string().max(1000)).max(20);
    case "count":
      return whole(parameter.least, parameter.most);
    case "switch":
      return z.boolean();
    case "choice":
      return z.enum(parameter.choices);
  }
}

/** An unknown argument is refused, since ignoring it would answer another question than was meant. */
export function tool<Name extends OperationName, Own extends z.ZodRawShape = Record<never, never>>(
  declared: Declaration<Name, Own>,
): Tool {
  const { name, description, operation, names = {}, own, answer } = declared;
  const offered = parametersOf(operations[operation]).filter(([key]) => !NOT_OFFERED.has(key));
  const derived = offered.map(([key, parameter]) => {
    const schema = parameter.isRequired ? schemaOf(parameter) : schemaOf(parameter).optional();
    return [key, schema.describe(parameter.help)];
  });
  const shape = Object.entries<z.ZodType>({ ...Object.fromEntries(derived), ...own });
  return {
    name,
    description,
    input: z.strictObject(Object.fromEntries(shape.map(([key, schema]) => [names[key] ?? key, schema]))),
    answer(input: Record<string, unknown>, call) {
      const args = Object.fromEntries(shape.map(([key]) => [key, input[names[key] ?? key]]));
      return answer(args as Parameters<typeof answer>[0], call);
    },
  };
}
