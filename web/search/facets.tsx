import { Building2, File, Folder, FolderGit2, X } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Facets, FacetValue } from "../../src/front/http/api-types.ts";
import { number, splitPath } from "../core/format.ts";
import { LanguageDot } from "../ui/bits.tsx";
import { FACET_NAMES, FACETS, type Facet, facetHref, type SearchState, searchHref } from "./state.ts";

const FIRST_VALUES = 5;
const ICONS = { repo: FolderGit2, org: Building2, directory: Folder, filename: File };

/** The search for a name takes no filters. */
const facetsOf = ({ mode }: SearchState): Facet[] => (mode === "definitions" || mode === "uses" ? [] : FACET_NAMES);

function Value({ facet, value, files, state }: FacetValue & { facet: Facet; state: SearchState }) {
  const Icon = facet === "language" ? undefined : ICONS[facet];
  const isChosen = state.chosen[facet] === value;
  const [start, end] = splitPath(facet === "directory" && value === "." ? "Top level" : value);
  return (
    <li>
      <a class="row" href={facetHref(state, facet, isChosen ? undefined : value)} aria-current={isChosen} title={value}>
        {Icon ? <Icon /> : <LanguageDot language={value} />}
        <span class="two-part">
          <span class="clipped">{start}</span>
          <span class="clipped">{end}</span>
        </span>
        <span class="count">{number(files)}</span>
      </a>
    </li>
  );
}

function Group({ facet, values, state }: { facet: Facet; values: readonly FacetValue[]; state: SearchState }) {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <section class="facet" aria-label={FACETS[facet]}>
      <h2 class="label">{FACETS[facet]}</h2>
      <ul>
        {values.slice(0, showsAll ? undefined : FIRST_VALUES).map((value) => (
          <Value key={value.value} {...value} facet={facet} state={state} />
        ))}
      </ul>
      {values.length > FIRST_VALUES && (
        <button type="button" class="link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer" : `Show ${values.length - FIRST_VALUES} more`}
        </button>
      )}
    </section>
  );
}

export function FacetList({ facets, state }: { facets: Facets; state: SearchState }) {
  return facetsOf(state)
    .filter((facet) => facets[facet].length > 0)
    .map((facet) => <Group key={facet} facet={facet} values={facets[facet]} state={state} />);
}

function Chip({ name, value, href }: { name: string; value: string; href: string }) {
  return (
    <li>
      <a class="chip" href={href} aria-label={`Remove ${name} ${value}`}>
        {name} <b class="clipped">{value}</b>
        <X />
      </a>
    </li>
  );
}

export function Chips({ state }: { state: SearchState }) {
  const chosen = facetsOf(state).filter((facet) => state.chosen[facet]);
  if (chosen.length === 0 && !state.exact) return null;
  return (
    <ul class="chips" aria-label="Active filters">
      {state.exact && <Chip name="Spelling" value="exact" href={searchHref({ exact: false }, state)} />}
      {chosen.map((facet) => (
        <Chip key={facet} name={FACETS[facet]} value={state.chosen[facet] ?? ""} href={facetHref(state, facet)} />
      ))}
    </ul>
  );
}
