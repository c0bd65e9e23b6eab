// What an operation is. table.ts declares them all, and every interface follows from that.

import type { z } from "zod";
import type { Pool } from "../base/pool/pool.ts";
import type { Home } from "../corpus/home.ts";
import type { Corpus } from "../model/corpus.ts";
import type { LazyRepositoryFilter } from "../model/repository-filter.ts";
import type { Schemas } from "./schemas.ts";

/** Plain data, so that the command loads no library to learn its flags. Limits are a server's: the library takes any size. */
export type Parameter = {
  /** One sentence without a full stop, for `--help`, the OpenAPI document and agents alike. */
  readonly help: string;
  /** What `--help` calls its value. */
  readonly value?: string;
  /** Its name in a URL and as a flag, where a list is given by repeating the singular. */
  readonly singular?: string;
  readonly isRequired?: true;
} & (
  | { readonly type: "text"; readonly most: number; readonly isFilled?: true }
  | { readonly type: "list"; readonly most: number }
  /** `served` is a server's default, if that is not the library's. It then takes 0, which stands for all, to mean `most`. */
  | { readonly type: "count"; readonly least: number; readonly most?: number; readonly served?: number }
  | { readonly type: "switch" }
  | { readonly type: "choice"; readonly choices: readonly string[] }
);

type TypeFor<Value> = Value extends boolean
  ? "switch"
  : Value extends number
    ? "count"
    : Value extends string
      ? "text" | "choice"
      : "list";

/** What an operation may use besides its corpus. */
export interface Resources {
  readonly pool: Pool;
  readonly home: Home;
}

/** A question that has been checked and planned, and now waits for its corpus. */
export interface Prepared<Answer> {
  /** Which repositories can count for the answer. Default: any. */
  readonly filter?: LazyRepositoryFilter;
  /** The filters that narrow the corpus before `run`, if they are not the argument `where`. */
  readonly where?: string;
  run(corpus: Corpus, resources: Resources): Promise<Answer> | Answer;
}

export interface Operation<Args = never, Answer = unknown> {
  readonly summary: string;
  /** The arguments that may come from outside the process. Only the library can give any other. */
  readonly parameters: Readonly<Record<string, Parameter>>;
  /** @internal The schema of its answer. Only a server calls this, and it serves only the operations that have one. */
  readonly answer?: (schemas: Schemas) => z.ZodType<NoInfer<Answer>>;
  /** A list that every answer has, by which a client knows one. */
  readonly list?: string;
  /** Its paths start with a repository's name even in a single directory, and it reads only stored text. */
  readonly asNamed?: true;
  /** Loads the function that prepares a question. That refuses what no corpus could answer, so that nobody waits for an index in vain. */
  load(): Promise<(args: Args) => Prepared<Answer>>;
}

type ParametersFor<Args> = { readonly [Name in keyof Args]?: Parameter & { type: TypeFor<NonNullable<Args[Name]>> } };

/** The arguments of an operation that has a subject. */
export type Asked<Options, Subject = string> = Options & { readonly q: Subject };

/** Infers an operation's types from what it loads, and checks its parameters against them. */
export const operation = <Args, Answer>(
  declared: Omit<Operation<Args, Answer>, "parameters"> & { readonly parameters: NoInfer<ParametersFor<Args>> },
) => declared as Operation<Args, Answer>;

export const parametersOf = ({ parameters }: Pick<Operation, "parameters">): [string, Parameter][] =>
  Object.entries(parameters);
