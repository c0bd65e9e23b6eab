import { ChevronLeft, ChevronRight } from "lucide-preact";
import { number } from "../core/format.ts";
import { useKeys } from "../core/keys.ts";
import { navigate } from "../core/router.ts";
import type { Results } from "./load.ts";
import { PAGE_SIZE, searchHref } from "./state.ts";

export function Pages({ state, reply: { next: cursor, total } }: Results) {
  const { page, cursors } = state;
  const pages = Math.ceil((total.direct + (total.typo ?? 0)) / PAGE_SIZE);
  const previous =
    (page === 2 || cursors.length > 1) && searchHref({ page: page - 1, cursors: cursors.slice(0, -1) }, state);
  const next = cursor && searchHref({ page: page + 1, cursors: [...cursors, cursor] }, state);
  useKeys({ n: () => next && navigate(next), p: () => previous && navigate(previous) });
  if (page === 1 && !next) return null;
  return (
    <nav class="pages" aria-label="Pages">
      {page > 2 && (
        <a class="button" href={searchHref({}, state)}>
          First
        </a>
      )}
      {previous && (
        <a class="button" rel="prev" href={previous}>
          <ChevronLeft /> Previous
        </a>
      )}
      <span>
        Page {number(page)}
        {page <= pages && ` of ${number(pages)}`}
      </span>
      {next && (
        <a class="button" rel="next" href={next}>
          Next <ChevronRight />
        </a>
      )}
    </nav>
  );
}
