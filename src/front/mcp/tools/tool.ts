import { z } from "zod";
import { type Parameter, parametersOf } from "../../../ops/operation.ts";
import type { ArgumentsOf, OperationName } from "../../../ops/table.ts";
import { operations } from "../../../ops/table.ts";
import type { Codebase } from "../codebase.ts";

export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType;
  answer(input: never, codebase: Codebase, signal: AbortSignal): Promise<string>;
}

interface Declaration<Name extends OperationName, Own extends z.ZodRawShape> {
  readonly name: string;
  readonly description: string;
  readonly operation: Name;
  /** What the tool calls some of the operation's parameters. */
  readonly names?: Readonly<Record<string, string>>;
  /** Parameters that it adds, or takes in another way, by the operation's names. */
  readonly own?: Own;
  answer(
    args: ArgumentsOf<Name> & z.output<z.ZodObject<Own>>,
    codebase: Codebase,
    signal: AbortSignal,
  ): Promise<string>;
}

/** Each parameter costs tokens in every conversation, and an agent has no use for these. */
const NOT_OFFERED = new Set(
  "sort explain typosAsLastResort rules repo ref smartCase hidden iglob types typeNot".split(" "),
);
const MAX_TEXT_CHARS = 4000;

export const text = (description: string) => z.string().max(MAX_TEXT_CHARS).describe(description);
export const position = (least: number, description: string) =>
  z
    .int()
    .min(least)
    .max(2 ** 31)
    .optional()
    .describe(description);
/** A count with a default and a limit that suit the size of an answer. */
export const bounded = (usual: number, most: number, description: string) =>
  z.int().min(1).max(most).default(usual).describe(description);
export const path = (description: string) =>
  text(description).overwrite((given) => given.replace(/^\.(\/|$)|(?<=.)\/$/g, ""));

function schemaOf(parameter: Parameter): z.ZodType {
  switch (parameter.type) {
    case "text":
      return text("");
    case "list":
      return z.array(z.string().max(1000)).max(20);
    case "count":
      return z
        .int()
        .min(parameter.least)
        .max(parameter.most ?? 2 ** 31);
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
    answer(input: Record<string, unknown>, codebase, signal) {
      const args = Object.fromEntries(shape.map(([key]) => [key, input[names[key] ?? key]]));
      return answer(args as Parameters<typeof answer>[0], codebase, signal);
    },
  };
}
