// Zoekt's two calls, as operations for a server's threads. Their arguments are its own requests, which routes.ts has checked.
import { allOf, NO_ROWS, repositoriesNamed } from "../../../model/repository-filter.ts";
import { needOfQuery } from "../../../ops/needs/queries.ts";
import { operation } from "../../../ops/operation.ts";
import { parseZoektQuery } from "../../../query/zoekt/parser.ts";
import { idOf, zoektList } from "./repositories.ts";
import type { ListRequest, SearchRequest } from "./requests.ts";
import { zoektSearch } from "./search.ts";

export const zoektOperations = {
  zoektSearch: operation({
    summary: "Zoekt's search",
    parameters: {},
    async prepare(request: SearchRequest) {
      const ids = request.RepoIDs && new Set(request.RepoIDs);
      const chosen = repositoriesNamed((name) => ids?.has(idOf(name)) ?? true);
      return {
        filter: () => allOf(chosen, needOfQuery(parseZoektQuery(request.Q), true)),
        run: (corpus, { signal }) => zoektSearch(corpus, request, signal),
      };
    },
  }),
  zoektList: operation({
    summary: "Zoekt's list of repositories",
    parameters: {},
    prepare: async (request: ListRequest) => ({
      filter: () => (request.Q.trim() === "" ? NO_ROWS : needOfQuery(parseZoektQuery(request.Q), true)),
      run: (corpus, { signal }) => zoektList(corpus, request, signal),
    }),
  }),
};
