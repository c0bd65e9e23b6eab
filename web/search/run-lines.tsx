import type { Hit } from "../../src/front/http/api-types.ts";
import { CodeText } from "../code/code-text.tsx";
import { useColours } from "../code/colours.ts";
import { addressOf, fileHref } from "../core/links.ts";
import { KindBadge } from "../ui/bits.tsx";
import type { Run } from "./runs.ts";

/** A click anywhere on a line follows its link, unless it selected text. */
function openLine(event: MouseEvent): void {
  const target = event.target as Element;
  if (target.closest("a, button") || getSelection()?.toString()) return;
  target.closest(".line")?.querySelector("a")?.dispatchEvent(new MouseEvent("click", event));
}

export function RunLines({ hit, run }: { hit: Hit; run: Run }) {
  const colours = useColours(hit.language, run.lines);
  const rows = run.lines.map((text, i) => {
    const line = run.from + i;
    const snippet = run.snippets.get(line);
    return (
      <div key={line} class="line" data-truncated={snippet?.truncated}>
        <a
          class="line-link"
          href={fileHref(addressOf(hit), line)}
          tabIndex={snippet ? undefined : -1}
          aria-label={`Line ${line}`}
          data-number={line}
        />
        <CodeText text={text} tokens={colours?.[i]} highlights={snippet?.highlights} />
        {snippet?.defines && <KindBadge kind={snippet.defines.kind} />}
        {snippet?.within && <span class="within clipped">in {snippet.within.name}</span>}
      </div>
    );
  });
  return (
    // biome-ignore lint/a11y: the keyboard has each line's link, which this only widens for the mouse.
    <div class="run" onClick={openLine}>
      {rows}
    </div>
  );
}
