import type { FileAddress, Hit, TreeQuery } from "../../src/front/http/api-types.ts";
import { hrefOf } from "./router.ts";

export const fileHref = ({ repo, path, ref }: FileAddress, line?: number): string =>
  hrefOf("file", { repo, path, ref }, line ? `L${line}` : "");

export const treeHref = ({ repo, path, ref }: TreeQuery): string => hrefOf("tree", { repo, path, ref });

/** Where a hit's content is to be read. */
export const addressOf = ({ repo, path, branches }: Hit): FileAddress => ({ repo, path, ref: branches?.[0] });

/** Text as a whole value or a phrase of a query. */
const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** A filter that keeps a repository, an organization, a language or a branch by its whole name. */
export const filterOf = (field: string, value: string): string => `${field}:${quoted(value)}`;

/** A query and filters that hold for all of it. `OR` binds looser than they would. */
export const narrowed = (query: string, filters: readonly string[]): string =>
  [filters.length > 0 && /\sOR\s/.test(query) ? `(${query} )` : query, ...filters].join(" ").trim();
