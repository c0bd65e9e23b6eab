import { File, ListFilter, Type } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import type { Suggestion } from "../../src/front/http/api-types.ts";
import { get } from "../core/api.ts";
import { number } from "../core/format.ts";
import { useRequest } from "../core/use-request.ts";
import { KindBadge } from "../ui/bits.tsx";
import { type Mode, takesQuery } from "./state.ts";

const LIMIT = 8;
const ICONS = { name: Type, path: File, filter: ListFilter };

export const lastTerm = (text: string): string => text.split(/\s/).pop() ?? "";
export const optionId = (index: number): string => `suggestion-${index}`;

/** Those for the last term of `asked`, which lags a little behind `text`. */
export function useSuggestions(text: string, asked: string, mode: Mode): readonly Suggestion[] {
  const q = mode === "structure" ? "" : lastTerm(asked);
  const { data, error } = useRequest(q ? `suggest ${q}` : undefined, (signal) =>
    get("suggest", { q, limit: LIMIT }, signal),
  );
  const typed = lastTerm(text);
  if (!q || !typed || !data || error) return [];
  return data.suggestions.filter(({ kind, text }) => text !== typed && (takesQuery(mode) || kind === "name"));
}

interface Props {
  readonly suggestions: readonly Suggestion[];
  readonly active: number;
  readonly onPick: (suggestion: Suggestion) => void;
}

/** One row, so that it hides none of the results that arrive meanwhile. */
export function SuggestionList({ suggestions, active, onPick }: Props) {
  useLayoutEffect(() => {
    document.getElementById(optionId(active))?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [active]);
  const options = suggestions.map((suggestion, i) => {
    const { kind, text, defines, files } = suggestion;
    const Icon = ICONS[kind];
    // On the press, and without its default, so that the box keeps the focus.
    const onMouseDown = (event: MouseEvent): void => {
      event.preventDefault();
      onPick(suggestion);
    };
    return (
      <div
        key={text}
        id={optionId(i)}
        role="option"
        aria-selected={i === active}
        tabIndex={-1}
        onMouseDown={onMouseDown}
      >
        {defines ? <KindBadge kind={defines} /> : <Icon />}
        <code>{text}</code>
        {files !== undefined && <span class="count">{number(files)}</span>}
      </div>
    );
  });
  return (
    <div id="suggestions" role="listbox" aria-label="Suggestions" tabIndex={-1} hidden={options.length === 0}>
      {options}
    </div>
  );
}
