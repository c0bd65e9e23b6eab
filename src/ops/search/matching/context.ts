import { eachLine, LineCollector } from "../../../corpus/line-sets.ts";
import { OutlineLookup } from "../../../corpus/outlines.ts";
import type { Corpus } from "../../../model/corpus.ts";
import type { Region } from "../../../model/definitions.ts";
import type { Lines, Snapshot } from "../../../model/store.ts";
import { regionAt } from "../../../syntax/outline-text.ts";
import { pathFromBytes, pathToBytes } from "../../../text/paths.ts";
import { Level, Literal, type Needle, type Span } from "./needle.ts";

/** How many bytes of files that have no outline yet a query may parse for the sake of its order. */
const PARSING_BUDGET = 3_000_000;

/** What the lookups of one query share. */
export interface SearchContext {
  readonly corpus: Corpus;
  readonly signal: AbortSignal | undefined;
  readonly regionFilter: ReturnType<typeof regionFilterOf> | undefined;
  /** For the order and for context, which can do without some files' definitions. */
  readonly outlines: OutlineLookup;
  /** For `sym:` and `in:`, which cannot. */
  readonly allOutlines: OutlineLookup;
}

export function searchContextOf(corpus: Corpus, region: Region | undefined, signal?: AbortSignal): SearchContext {
  const allOutlines = new OutlineLookup(corpus, signal);
  const regionFilter = region && regionFilterOf(region, corpus.snapshot, allOutlines, signal);
  return { corpus, signal, regionFilter, outlines: new OutlineLookup(corpus, signal, PARSING_BUDGET), allOutlines };
}

/** What `in:` asks: a match counts only if it starts in one kind of region. */
function regionFilterOf(region: Region, snapshot: Snapshot, outlines: OutlineLookup, signal?: AbortSignal) {
  /** Returns a function that keeps the spans which start in the region, for a line of these rows and its offset in bytes. */
  async function spanFilterFor(rows: Iterable<number>) {
    const regions = await outlines.regions(Uint32Array.from(rows).sort());
    return (spans: Span[], row: number, lineOffset: number, text: string): Span[] => {
      let [unit, offset] = [0, lineOffset];
      const isInside = ([start]: Span): boolean => {
        offset += pathToBytes(text.slice(unit, start)).length;
        unit = start;
        return regionAt(regions.get(row), offset) === region;
      };
      return spans.sort((a, b) => a[0] - b[0]).filter(isInside);
    };
  }

  async function grade(candidates: Lines, needle: Needle): Promise<Lines[]> {
    const byLevel = Array.from({ length: Level.word + 1 }, () => new LineCollector());
    for await (const batch of snapshot.read(candidates, { matching: needle.pattern, signal: signal })) {
      const keep = await spanFilterFor(new Set(batch.rows));
      eachLine(batch, (row, line, bytes, offset) => {
        const text = pathFromBytes(bytes);
        let best: number = Level.none;
        for (const [start] of keep(needle.spans(text), row, offset, text))
          best = Math.max(best, needle instanceof Literal ? needle.levelAt(text, start) : Level.word);
        if (best !== Level.none) byLevel[best].add(row, line);
      });
    }
    return byLevel.map((collector) => collector.finish());
  }

  /** Calls run one at a time, since each may have files parsed, which replaces the outlines that another is reading. */
  let last: Promise<Lines[]> = Promise.resolve([]);
  /** Sorts lines by the level of their best match in the region. The result is indexed by level. */
  function linesByLevel(candidates: Lines, needle: Needle): Promise<Lines[]> {
    last = last.then(() => grade(candidates, needle));
    return last;
  }
  return { spanFilterFor, linesByLevel };
}
