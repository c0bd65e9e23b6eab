import { useMemo, useState } from "preact/hooks";
import type { Definition } from "../../src/front/http/api-types.ts";
import { number } from "../core/format.ts";
import { KindBadge } from "../ui/bits.tsx";
import { useRowInView } from "./row-in-view.ts";

const LISTED = 400;

interface Props {
  readonly outline: readonly Definition[];
  readonly line?: number;
  readonly lineHref: (line: number) => string;
}

/** The members of a type that is defined before them. */
function membersIn(outline: readonly Definition[]): Set<Definition> {
  const members = new Set<Definition>();
  let outer: Definition | undefined;
  for (const definition of outline) {
    if (outer && definition.line <= outer.lastLine && definition.container) members.add(definition);
    else if (definition.kind !== "module" && definition.kind !== "namespace") outer = definition;
  }
  return members;
}

export function Outline({ outline, line = 0, lineHref }: Props) {
  const [filter, setFilter] = useState("");
  const members = useMemo(() => membersIn(outline), [outline]);
  const matching = outline.filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()));
  const current = matching.findLast(({ firstLine, lastLine }) => line >= firstLine && line <= lastLine);
  const currentRow = useRowInView(current);
  const openFirst = (event: KeyboardEvent): void => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    document.querySelector<HTMLElement>(".outline a")?.click();
  };
  return (
    <>
      <input
        id="outline-filter"
        class="field"
        type="search"
        aria-label="Filter the outline"
        placeholder="Filter"
        value={filter}
        onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        onKeyDown={openFirst}
      />
      <ul class="outline pane-body">
        {matching.slice(0, LISTED).map((definition) => (
          <li key={`${definition.line}:${definition.column}:${definition.name}`}>
            <a
              class={members.has(definition) ? "row member" : "row"}
              href={lineHref(definition.line)}
              ref={definition === current ? currentRow : undefined}
              aria-current={definition === current && "location"}
              data-keeps-scroll
            >
              <span class="clipped">{definition.name}</span>
              <KindBadge kind={definition.kind} />
            </a>
          </li>
        ))}
        {matching.length > LISTED && <li class="aside">Filter to see {number(matching.length - LISTED)} more.</li>}
        {matching.length === 0 && <li class="aside">No definitions{filter && " match"}.</li>}
      </ul>
    </>
  );
}
