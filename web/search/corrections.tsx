import { SpellCheck } from "lucide-preact";
import { counted } from "../core/format.ts";
import type { Results } from "./load.ts";
import { corrected, searchHref } from "./state.ts";

const WORDS_PER_TERM = 4;

/** Beside the total, so that results do not move as it comes and goes. */
export function Corrections({ reply: { corrections, total }, state }: Results) {
  if (corrections.length === 0) return null;
  const best = [...new Set(corrections.map(({ term }) => term))].flatMap((typed) =>
    corrections.filter(({ term }) => term === typed).slice(0, WORDS_PER_TERM),
  );
  return (
    <section class="corrections" aria-label="Corrections">
      <SpellCheck />
      <p class="clipped">
        {total.direct > 0 ? "Also showing" : "Showing results for"}{" "}
        {best.map(({ term, word, files }, i) => (
          <span key={`${term} ${word}`}>
            {i > 0 && ", "}
            <a href={searchHref({ q: corrected(state.q, term, word) }, state)} title={counted(files, "file")}>
              <b>{word}</b>
            </a>
          </span>
        ))}
      </p>
      <a class="clipped" href={searchHref({ exact: true }, state)}>
        Search for exactly {state.q}
      </a>
    </section>
  );
}
