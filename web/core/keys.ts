import { useLayoutEffect, useRef } from "preact/hooks";

/** Single keys that act outside dialogs and, but for Escape, fields. A handler that returns false leaves the key to the browser. */
export function useKeys(handlers: Readonly<Record<string, () => unknown>>): void {
  const latest = useRef(handlers);
  latest.current = handlers;
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      if (event.defaultPrevented || event.metaKey || event.ctrlKey || event.altKey) return;
      const owners = event.key === "Escape" ? "dialog" : "dialog, input, select";
      if (event.target instanceof Element && event.target.closest(owners)) return;
      const handler = latest.current[event.key];
      if (handler && handler() !== false) event.preventDefault();
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}

/** Moves the focus to the next or previous element that a selector matches, and says whether there was one. */
export function moveFocus(selector: string, step: 1 | -1): boolean {
  const stops = [...document.querySelectorAll<HTMLElement>(selector)];
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = stops.filter((stop) => (document.activeElement?.compareDocumentPosition(stop) ?? 0) & side);
  const next = ahead.at(step > 0 ? 0 : -1);
  next?.focus();
  return next !== undefined;
}
