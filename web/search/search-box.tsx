import { Search } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Suggestion } from "../../src/front/http/api-types.ts";
import { useKeys } from "../core/keys.ts";
import { currentRoute, navigate, type Route, useRoute } from "../core/router.ts";
import { MODE_DESCRIPTIONS } from "./modes.ts";
import { searchHref, stateOf } from "./state.ts";
import { lastTerm, optionId, SuggestionList, useSuggestions } from "./suggestions.tsx";

/** Short enough to go unnoticed, and long enough that a held key sends one request. */
const PAUSE_MS = 45;
/** Half a pattern may hold no word to narrow by, and then has the server parse every file. */
const PATTERN_PAUSE_MS = 400;

const searchOf = ({ page, params }: Route) => stateOf(page === "search" ? params : new URLSearchParams());

export function focusSearchBox(): void {
  const input = document.getElementById("query") as HTMLInputElement;
  input.focus();
  input.select();
}

/** It stays in one place on every page, so that typing never moves it. */
export function SearchBox() {
  const route = useRoute();
  const state = searchOf(route);
  const pause = useRef<number | undefined>(undefined);
  const ownRoute = useRef<Route | undefined>(undefined);
  const [text, setText] = useState(state.q);
  const [isOpen, setOpen] = useState(false);
  const [activeText, setActiveText] = useState<string>();
  const suggestions = useSuggestions(text, isOpen ? state.q : "", state.mode);
  const active = suggestions.findIndex((suggestion) => suggestion.text === activeText);

  useLayoutEffect(() => {
    if (route === ownRoute.current) return;
    clearTimeout(pause.current);
    setOpen(false);
    if (route.page === "search" || route.page === "") setText(state.q);
    if (route.page === "" && !matchMedia("(pointer: coarse)").matches) focusSearchBox();
  }, [route]);
  useKeys({ "/": focusSearchBox, s: focusSearchBox });

  const search = (q: string, as: "draft" | "commit"): void => {
    navigate(searchHref({ q }, searchOf(currentRoute())), { as });
    ownRoute.current = currentRoute();
  };
  const change = (q: string, isFinal: boolean): void => {
    clearTimeout(pause.current);
    setText(q);
    setOpen(!isFinal);
    setActiveText(undefined);
    if (isFinal) search(q, "commit");
    else
      pause.current = window.setTimeout(
        () => search(q, "draft"),
        state.mode === "structure" ? PATTERN_PAUSE_MS : PAUSE_MS,
      );
  };
  const accept = (suggestion: Suggestion): void => {
    const goesOn = /[:/]$/.test(suggestion.text);
    change(text.slice(0, text.length - lastTerm(text).length) + suggestion.text, !goesOn);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const places = suggestions.length + 1;
    if (step && places > 1) setActiveText(suggestions[((active + 1 + step + places) % places) - 1]?.text);
    else if (step === 1) document.querySelector<HTMLElement>(".hit .path")?.focus();
    else if ((event.key === "Enter" || event.key === "Tab") && active >= 0) accept(suggestions[active]);
    else if (event.key === "Enter") change(text, true);
    else if (event.key === "Escape" && places > 1) setOpen(false);
    else if (event.key === "Escape") document.getElementById("main")?.focus({ preventScroll: true });
    else return;
    event.preventDefault();
  };

  return (
    <search class="search-box">
      <Search />
      <input
        id="query"
        type="text"
        role="combobox"
        aria-label="Search"
        aria-autocomplete="list"
        aria-controls="suggestions"
        aria-expanded={suggestions.length > 0}
        aria-activedescendant={active < 0 ? undefined : optionId(active)}
        placeholder={MODE_DESCRIPTIONS[state.mode].placeholder}
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        enterkeyhint="search"
        value={text}
        onInput={({ currentTarget }) => change(currentTarget.value, false)}
        onKeyDown={onKeyDown}
        onBlur={() => setOpen(false)}
      />
      <kbd>/</kbd>
      <SuggestionList suggestions={suggestions} active={active} onPick={accept} />
    </search>
  );
}
