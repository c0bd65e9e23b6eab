import type { RepositoryFilter } from "../../model/repository-filter.ts";
import type { Query } from "../../query/query.ts";
import { checkedFilters } from "../scoping.ts";
import { repositoriesFor } from "../search/plan.ts";
import { planQuery } from "../search/planner.ts";

export const needOfQuery = (query: Query, exact = false, isPathOnly = false): RepositoryFilter =>
  repositoriesFor(planQuery(query, { exact, isPathOnly }).condition);

/** Of filters on files, such as `path:src/ -is:test`. */
export const needOfFilters = (filters = ""): RepositoryFilter =>
  needOfQuery({ condition: checkedFilters(filters), settings: {}, text: "" });
