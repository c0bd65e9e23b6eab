import { eachLine, LineCollector } from "../../../corpus/line-sets.ts";
import type { OutlineLookup } from "../../../corpus/outlines.ts";
import type { Region } from "../../../model/definitions.ts";
import type { Lines, Snapshot } from "../../../model/store.ts";
import { type Regions, regionAt } from "../../../syntax/outline-text.ts";
import { pathFromBytes, pathToBytes } from "../../../text/paths.ts";
import { Level, Literal, type Needle, type Span } from "./needle.ts";

/** What `in:` asks: a match counts only if it starts in one kind of region. */
export class RegionFilter {
  readonly #region: Region;
  readonly #snapshot: Snapshot;
  readonly #outlines: OutlineLookup;
  readonly #signal: AbortSignal | undefined;
  /** Calls run one at a time, since each may have files parsed, which replaces the outlines that another is reading. */
  #last: Promise<Lines[]> = Promise.resolve([]);

  constructor(region: Region, snapshot: Snapshot, outlines: OutlineLookup, signal: AbortSignal | undefined) {
    this.#region = region;
    this.#snapshot = snapshot;
    this.#outlines = outlines;
    this.#signal = signal;
  }

  /** Sorts lines by the level of their best match in the region. The result is indexed by level. */
  linesByLevel(candidates: Lines, needle: Needle): Promise<Lines[]> {
    this.#last = this.#last.then(() => this.#grade(candidates, needle));
    return this.#last;
  }

  async #grade(candidates: Lines, needle: Needle): Promise<Lines[]> {
    const byLevel = Array.from({ length: Level.word + 1 }, () => new LineCollector());
    for await (const batch of this.#snapshot.read(candidates, { matching: needle.pattern, signal: this.#signal })) {
      const keep = await this.spanFilterFor(new Set(batch.rows));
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

  /** Returns a function that keeps the spans which start in the region, for a line of these rows and its offset in bytes. */
  async spanFilterFor(
    rows: Iterable<number>,
  ): Promise<(spans: Span[], row: number, offset: number, text: string) => Span[]> {
    const regions = await this.#outlines.regions(Uint32Array.from(rows).sort());
    return (spans, row, offset, text) => this.#inside(spans, regions.get(row), offset, text);
  }

  #inside(spans: Span[], regions: Regions | undefined, lineOffset: number, text: string): Span[] {
    let [unit, offset] = [0, lineOffset];
    return spans
      .sort((a, b) => a[0] - b[0])
      .filter(([start]) => {
        offset += pathToBytes(text.slice(unit, start)).length;
        unit = start;
        return regionAt(regions, offset) === this.#region;
      });
  }
}
