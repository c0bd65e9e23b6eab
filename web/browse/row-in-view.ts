import { useLayoutEffect, useRef } from "preact/hooks";

/** A ref for a row of a pane, which is scrolled to whenever `current` becomes something else that is truthy. */
export function useRowInView(current: unknown) {
  const row = useRef<HTMLAnchorElement>(null);
  useLayoutEffect(() => {
    // Not `scrollIntoView`, which would also move the page.
    const pane = row.current?.closest(".pane-body");
    if (!current || !pane || !row.current) return;
    const top = row.current.getBoundingClientRect().top - pane.getBoundingClientRect().top;
    if (top < 0 || top > pane.clientHeight - row.current.clientHeight) pane.scrollTop += top - pane.clientHeight / 2;
  }, [current]);
  return row;
}
