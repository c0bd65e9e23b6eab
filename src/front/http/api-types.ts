// The table of operations as the web page sees it: types only. Routes lie below `api/v1/` of the base path.
import type { CallOptions } from "../../model/corpus.ts";
import type { AnswerOf, ArgumentsOf, OperationName } from "../../ops/table.ts";

export type { Definition, DefinitionKind } from "../../model/definitions.ts";
export type { Facets, FacetValue, Hit, Omission, Origin, Snippet } from "../../model/page.ts";
export type { BlameRange, Ref } from "../../model/repositories.ts";
export type { Suggestion } from "../../ops/suggest/suggestion.ts";

export interface MeReply {
  readonly name: string;
  readonly isAdmin: boolean;
  readonly masksEmail: boolean;
  /** dowse's. */
  readonly version: string;
}

type QueryOf<Name extends OperationName> = Omit<ArgumentsOf<Name>, keyof CallOptions | "branches"> & {
  readonly branch?: readonly string[];
};

/** `notices` has what the user should be told besides the answer, such as that a filter matches no file. */
type ReplyOf<Name extends OperationName> = AnswerOf<Name> & { readonly notices?: readonly string[] };

export type Api = { [Name in OperationName]: { query: QueryOf<Name>; reply: ReplyOf<Name> } } & {
  me: { query: object; reply: MeReply };
};

export type SearchQuery = QueryOf<"search">;
export type PageReply = ReplyOf<"search">;
export type FileAddress = { readonly repo: string; readonly path: string; readonly ref?: string };
export type FileReply = ReplyOf<"file">;
export type TreeQuery = Omit<FileAddress, "path"> & { readonly path?: string };
export type TreeReply = ReplyOf<"tree">;
export type BlameReply = ReplyOf<"blame">;
export type ReposReply = ReplyOf<"repos">;
export type RepositoryStatus = ReposReply["repositories"][number];
