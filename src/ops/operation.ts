// What an operation is. table.ts declares them all, and every interface follows from that.

import type { z } from "zod";
import type { Pool } from "../base/pool/pool.ts";
import type { Home } from "../corpus/home.ts";
import type { CallOptions, Corpus } from "../model/corpus.ts";
import { MAX_NAME_CHARS } from "../model/limits.ts";
import type { LazyRepositoryFilter } from "../model/repository-filter.ts";
import type { Schemas } from "./schemas.ts";

interface Described {
  /** One sentence without a full stop, for `--help`, the OpenAPI document and agents alike. */
  readonly help: string;
  /** Its name in a URL and as a flag, where a list is given by repeating the singular. */
  readonly singular?: string;
  readonly isRequired?: true;
}

/** Limits are a server's. The library takes any size. */
interface TextParameter extends Described {
  readonly type: "text";
  readonly most: number;
  /** What help calls its value. */
  readonly value?: string;
  readonly isFilled?: true;
}

interface ListParameter extends Described, Pick<TextParameter, "most" | "value"> {
  readonly type: "list";
}

interface CountParameter extends Described {
  readonly type: "count";
  readonly least: number;
  /** A server takes 0, which stands for all, to mean this. */
  readonly most?: number;
  /** A server's default, if that is not the library's. */
  readonly served?: number;
}

interface SwitchParameter extends Described {
  readonly type: "switch";
}

interface ChoiceParameter extends Described, Pick<TextParameter, "value"> {
  readonly type: "choice";
  readonly choices: readonly string[];
}

/** Plain data, so that the command loads no library to learn its flags. */
export type Parameter = TextParameter | ListParameter | CountParameter | SwitchParameter | ChoiceParameter;

type ParameterFor<Value> = Value extends boolean
  ? SwitchParameter
  : Value extends number
    ? CountParameter
    : Value extends string
      ? TextParameter | ChoiceParameter
      : ListParameter;

/** What an operation may use besides its corpus. */
export interface Resources {
  readonly pool: Pool;
  readonly home: Home;
}

export type Call = CallOptions & Resources;

/** A question that has been checked and planned, and now waits for its corpus. */
export interface Prepared<Answer> {
  /** Which repositories can count for the answer.  Default: any. */
  readonly filter?: LazyRepositoryFilter;
  /** The filters that narrow the corpus before `run`, if they are not the argument `where`. */
  readonly where?: string;
  run(corpus: Corpus, call: Call): Promise<Answer> | Answer;
}

export interface Operation<Args = never, Answer = unknown> {
  readonly summary: string;
  /** The arguments that may come from outside the process. Only the library can give any other. */
  readonly parameters: Readonly<Record<string, Parameter>>;
  /** @internal The schema of its answer. Only a server calls this, and it serves only the operations that have one. */
  readonly answer?: (schemas: Schemas) => z.ZodType<NoInfer<Answer>>;
  /** A list that every answer has, by which a client knows one. */
  readonly list?: string;
  /** Its HTTP answer has `notices` even when there are none. */
  readonly alwaysNotices?: true;
  /** Its paths start with a repository's name even in a single directory, and it reads only stored text. */
  readonly asNamed?: true;
  /** Refuses what no corpus could answer, so that nobody waits for an index only to be refused. */
  prepare(args: Args): Promise<Prepared<Answer>>;
}

type ParametersFor<Args> = { readonly [Name in keyof Args]?: ParameterFor<NonNullable<Args[Name]>> };

/** Infers an operation's types from its `prepare`, and holds its parameters against them. */
export const operation = <Args, Answer>(
  declared: Omit<Operation<Args, Answer>, "parameters"> & { readonly parameters: NoInfer<ParametersFor<Args>> },
) => declared as Operation<Args, Answer>;

export const parametersOf = ({ parameters }: Pick<Operation, "parameters">): [string, Parameter][] =>
  Object.entries(parameters);

export const text = (help: string, most = MAX_NAME_CHARS): TextParameter => ({ type: "text", help, most });
export const list = (help: string, singular?: string): ListParameter => ({
  type: "list",
  help,
  singular,
  most: MAX_NAME_CHARS,
});
export const count = (help: string, least: number, most?: number): CountParameter => ({
  type: "count",
  help,
  least,
  most,
});
export const flag = (help: string): SwitchParameter => ({ type: "switch", help });
export const choice = (help: string, choices: readonly string[]): ChoiceParameter => ({
  type: "choice",
  help,
  choices,
});
export const required = <Declared extends Parameter>(parameter: Declared): Declared => ({
  ...parameter,
  isRequired: true,
});
