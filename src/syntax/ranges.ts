import type { Analysis, Region } from "../model/definitions.ts";

/** Flattens regions, which may nest and are added in the order of their starts, into disjoint ranges. */
export class Ranges {
  readonly #pairs = { comment: [] as number[], string: [] as number[] };
  readonly #open: { readonly region: Region; readonly end: number }[] = [];
  /** Everything before this offset is in `#pairs`. */
  #done = 0;

  add(region: Region, start: number, end: number): void {
    this.#advance(start);
    this.#open.push({ region, end });
  }

  finish(): Pick<Analysis, "comments" | "strings"> {
    this.#advance(Number.POSITIVE_INFINITY);
    return { comments: new Uint32Array(this.#pairs.comment), strings: new Uint32Array(this.#pairs.string) };
  }

  #advance(to: number): void {
    for (let inner = this.#open.at(-1); inner; inner = this.#open.at(-1)) {
      const end = Math.min(inner.end, to);
      if (end > this.#done) {
        if (inner.region !== "code") this.#pairs[inner.region].push(this.#done, end);
        this.#done = end;
      }
      if (inner.end > to) return;
      this.#open.pop();
    }
    this.#done = to;
  }
}
