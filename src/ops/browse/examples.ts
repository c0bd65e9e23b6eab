import { OutlineLookup } from "../../corpus/outlines.ts";
import { rowsOfScope } from "../../corpus/scopes.ts";
import type { Corpus } from "../../model/corpus.ts";
import { languageOf } from "../../model/languages.ts";
import { filenameOf } from "../../text/paths.ts";
import { prepareSearch } from "../search/search.ts";
import { asLanguageValue, asTerm } from "../suggest/suggestion.ts";
import { demotionOf } from "../symbols/order.ts";

const FILES_TRIED = 40;
const MAX_FILE_BYTES = 64 << 10;
/** Two or three words, in either of the usual styles. */
const TELLING_NAME = /^[A-Za-z][a-z]{2,9}((_[a-z]|[A-Z])[a-z]{2,9}){1,2}$/;

export interface Example {
  readonly query: string;
  readonly description: string;
}

/** Rows spread evenly over the scope, those of ordinary source files first. */
function sampleOf(corpus: Corpus): number[] {
  const rows = rowsOfScope(corpus.scope);
  const count = Math.min(FILES_TRIED, rows.length);
  return Array.from({ length: count }, (_, i) => rows[Math.floor(((i + 0.5) * rows.length) / count)])
    .filter((row) => corpus.snapshot.rows.size(row) <= MAX_FILE_BYTES)
    .sort((a, b) => demotionOf(corpus, a) - demotionOf(corpus, b));
}

function nameExamples(name: string, language: string | null): Example[] {
  const words = name.split(/_|(?=[A-Z])/).filter(Boolean);
  const slip = name.slice(0, -2) + name.at(-1) + name.at(-2);
  const inLanguage = `${words[1].toLowerCase()} lang:${asLanguageValue(language ?? "")} -is:test`;
  return [
    { query: name, description: "A name, with its definition first" },
    { query: words.join(" ").toLowerCase(), description: "Its words, which find it in any style" },
    ...(slip === name ? [] : [{ query: slip, description: "A typo, which is corrected" }]),
    { query: `sym:${name}`, description: "Only where it is defined" },
    ...(language ? [{ query: inLanguage, description: "One language, without tests" }] : []),
    { query: `/\\b${words[0]}\\w+/`, description: "A regex, between slashes" },
  ];
}

/** Queries that show the syntax, each of which finds something in this corpus. */
export async function examplesOf(corpus: Corpus, signal: AbortSignal | undefined): Promise<{ examples: Example[] }> {
  const { paths } = corpus.snapshot.rows;
  const outlines = new OutlineLookup(corpus, signal);
  const sample = sampleOf(corpus);
  const drafts: Example[] = [];
  for (const row of sample) {
    const definition = (await outlines.definitionsOfFile(row)).find(({ name }) => TELLING_NAME.test(name));
    if (!definition) continue;
    drafts.push(...nameExamples(definition.name, languageOf(paths[row])));
    break;
  }
  for (const row of sample.slice(0, 1)) {
    const query = `filename:${asTerm(filenameOf(paths[row]))}`;
    drafts.push({ query, description: "Files by their name" });
  }
  const examples: Example[] = [];
  for (const draft of drafts)
    if ((await prepareSearch(draft.query, { limit: 1, signal }).run(corpus)).hits.length > 0) examples.push(draft);
  return { examples };
}
