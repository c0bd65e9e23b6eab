// The matcher's transforms cut the source by code points, at the positions that tree-sitter gives in UTF-16 units.

/** The positions of a text in both units. */
export class CodePoints {
  /** Where each character of two units starts, in units. */
  readonly #pairs: number[];

  constructor(text: string) {
    this.#pairs = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), ({ index }) => index);
  }

  toUnits(point: number): number {
    return point + this.#countWhile((i) => this.#pairs[i] - i < point);
  }

  /** A node, and all that is reached from it, with positions in code points. */
  view<T>(value: T): T {
    if (this.#pairs.length === 0 || typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.view(item)) as T;
    return new Proxy(value, {
      get: (target, key) => {
        const member = Reflect.get(target, key);
        if (typeof member === "function") return (...args: unknown[]) => this.view(member.apply(target, args));
        if (key !== "startIndex" && key !== "endIndex") return this.view(member);
        return Number(member) - this.#countWhile((i) => this.#pairs[i] < Number(member));
      },
    });
  }

  #countWhile(holds: (pair: number) => boolean): number {
    let [low, high] = [0, this.#pairs.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (holds(middle)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
