import { eachLine, LineCollector } from "../../../corpus/line-sets.ts";
import type { OutlineLookup, Regions } from "../../../corpus/outlines.ts";
import type { Region } from "../../../model/definitions.ts";
import type { Lines, Snapshot } from "../../../model/store.ts";
import { pathFromBytes, pathToBytes } from "../../../text/paths.ts";
import { regionAt } from "../../symbols/context.ts";
import { Level } from "./level.ts";
import { Literal, type Needle, type Span } from "./needle.ts";

/** What `in:` asks: a match counts only if it starts in one kind of region. */
export class RegionFilter {
  readonly #region: Region;
  readonly #snapshot: Snapshot;
  readonly #outlines: OutlineLookup;
  readonly #signal: AbortSignal | undefined;
  /** Calls take turns, since each may have files parsed, which replaces the outlines that another is reading. */
  #last: Promise<Lines[]> = Promise.resolve([]);

  constructor(region: Region, snapshot: Snapshot, outlines: OutlineLookup, signal: AbortSignal | undefined) {
    this.#region = region;
    this.#snapshot = snapshot;
    this.#outlines = outlines;
    this.#signal = signal;
  }

  /** Indexed by level: those of some lines whose best match in the region has it. */
  linesByLevel(candidates: Lines, needle: Needle): Promise<Lines[]> {
    this.#last = this.#last.then(() => this.#judge(candidates, needle));
    return this.#last;
  }

  async #judge(candidates: Lines, needle: Needle): Promise<Lines[]> {
    const byLevel = Array.from({ length: Level.word + 1 }, () => new LineCollector());
    for await (const batch of this.#snapshot.read(candidates, { matching: needle.pattern, signal: this.#signal })) {
      const keep = await this.sieveFor(new Set(batch.rows));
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

  /** For lines of these rows, given with their offsets in bytes: a way to keep the spans that start in the region. */
  async sieveFor(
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
