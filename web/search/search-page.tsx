import { ListFilter, SearchX } from "lucide-preact";
import { useState } from "preact/hooks";
import { ApiError } from "../core/api.ts";
import { counted, number, sentence } from "../core/format.ts";
import { moveFocus, useKeys } from "../core/keys.ts";
import { useOrigins } from "../core/origins.ts";
import { navigate, useRoute } from "../core/router.ts";
import { useRequest } from "../core/use-request.ts";
import { Blank, Failure, Notice, Omissions, useTitle } from "../ui/bits.tsx";
import { Corrections } from "./corrections.tsx";
import { Chips, FacetList } from "./facets.tsx";
import { HitCard } from "./hit-card.tsx";
import { loadResults, type Results } from "./load.ts";
import { MODE_DESCRIPTIONS } from "./modes.ts";
import { Pages } from "./pages.tsx";
import { identityOf } from "./runs.ts";
import { fullQuery, MODES, type SearchState, SORTS, type Sort, searchHref, stateOf, takesQuery } from "./state.ts";

function Modes({ state }: { state: SearchState }) {
  return (
    <nav class="modes" aria-label="Kind of search">
      {MODES.map((mode) => {
        const { icon: Icon, label } = MODE_DESCRIPTIONS[mode];
        return (
          <a key={mode} class="row" href={searchHref({ mode }, state)} aria-current={mode === state.mode}>
            <Icon /> {label}
          </a>
        );
      })}
    </nav>
  );
}

function Total({ reply: { total, hits }, milliseconds }: Results) {
  const { direct, typo } = total;
  const count = direct || (typo ?? 0);
  return (
    <>
      <b>{hits[0]?.path === "" ? counted(count, "repository", "repositories") : counted(count, "file")}</b>
      {direct > 0 && !!typo && ` and ${number(typo)} with a similar spelling`}
      <span aria-hidden="true"> ({number(Math.ceil(milliseconds))} ms)</span>
    </>
  );
}

function SortChoice({ state }: { state: SearchState }) {
  return (
    <select
      class="button"
      aria-label="Sort by"
      value={state.sort}
      onChange={({ currentTarget }) => navigate(searchHref({ sort: currentTarget.value as Sort }, state))}
    >
      {Object.entries(SORTS).map(([sort, label]) => (
        <option key={sort} value={sort}>
          {label}
        </option>
      ))}
    </select>
  );
}

function Hits(results: Results) {
  const { state, reply, excerpts } = results;
  const originOf = useOrigins(reply.hits.filter(({ path, branches }) => path && !branches));
  return (
    <>
      {reply.notices?.map((notice) => (
        <Notice key={notice}>{sentence(notice)}</Notice>
      ))}
      {excerpts.map((excerpt) => (
        <HitCard
          key={identityOf(excerpt.hit)}
          excerpt={excerpt}
          origin={originOf(excerpt.hit) ?? excerpt.hit}
          results={results}
        />
      ))}
      {excerpts.length === 0 && (
        <Blank icon={SearchX} title={state.page > 1 ? "No more results" : "Nothing matches"}>
          <p>{MODE_DESCRIPTIONS[state.mode].help}</p>
        </Blank>
      )}
      <Omissions omissions={reply.omissions} verb="searched" />
      <Pages {...results} />
    </>
  );
}

const isUsersMistake = (error?: Error): boolean => error instanceof ApiError && error.code.startsWith("bad-");

export function SearchPage() {
  const route = useRoute();
  const state = stateOf(route.params);
  const isAsked = (takesQuery(state.mode) ? fullQuery(state) : state.q).trim() !== "";
  const key = isAsked ? searchHref(state) : undefined;
  const { data, error, isLoading, reload } = useRequest(key, (signal) => loadResults(state, signal));
  // Half a regex or filter is no mistake yet: while it is being typed, the last results stay.
  const unfinished = route.isDraft && data && isUsersMistake(error) ? error : undefined;
  const failure = unfinished ? undefined : error;
  const results = failure ? undefined : data;
  const [showsFacets, setShowsFacets] = useState(false);
  const { icon, placeholder, help } = MODE_DESCRIPTIONS[state.mode];
  useTitle(state.q);
  useKeys({ j: () => moveFocus(".hit .path", 1), k: () => moveFocus(".hit .path", -1) });
  return (
    <main id="main" class="search-page" tabIndex={-1}>
      <h1 class="hidden">Search results</h1>
      <div class="results-bar">
        <p role="status" class="clipped">
          {unfinished ? <span class="problem">{sentence(unfinished.message)}</span> : results && <Total {...results} />}
        </p>
        {results && !unfinished && <Corrections {...results} />}
        <button
          type="button"
          class="button narrow-only"
          aria-expanded={showsFacets}
          onClick={() => setShowsFacets(!showsFacets)}
        >
          <ListFilter /> Filters
        </button>
        {state.mode === "code" && <SortChoice state={state} />}
      </div>
      <div class="search-side">
        <Modes state={state} />
        <div class="facets" data-open={showsFacets}>
          {results && <FacetList facets={results.reply.facets} state={state} />}
        </div>
      </div>
      <div class="results" data-mode={results?.state.mode} aria-busy={isLoading}>
        <Chips state={state} />
        <Failure error={failure} retry={isUsersMistake(failure) ? undefined : reload} />
        {results && <Hits {...results} />}
        {!isAsked && (
          <Blank icon={icon} title={placeholder}>
            <p>{help}</p>
          </Blank>
        )}
      </div>
    </main>
  );
}
