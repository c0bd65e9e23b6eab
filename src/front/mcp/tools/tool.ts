import { z } from "zod";
import type { Codebase } from "../codebase.ts";

export interface Tool<Input = never> {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType;
  answer(input: Input, codebase: Codebase, signal: AbortSignal): Promise<string>;
}

/** An unknown argument is refused, since ignoring it would answer another question than was meant. */
export function tool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  answer: Tool<z.output<z.ZodObject<Shape>>>["answer"],
): Tool {
  return { name, description, input: z.strictObject(shape), answer };
}

const MAX_TEXT_CHARS = 4000;

export const text = (description: string) => z.string().max(MAX_TEXT_CHARS).describe(description);
export const flag = (description: string) => z.boolean().optional().describe(description);
export const count = (usual: number, most: number, description: string) =>
  z.int().min(1).max(most).default(usual).describe(description);
export const line = (description: string) =>
  z
    .int()
    .min(1)
    .max(2 ** 31)
    .optional()
    .describe(description);

export const path = (description: string) =>
  text(description).overwrite((given) => given.replace(/^\.(\/|$)|(?<=.)\/$/g, ""));

export const paging = (usual: number) => ({
  limit: count(usual, 200, "Most files"),
  cursor: text("From the previous answer, to go on").optional(),
});
