// The matcher's transforms cut the source by code points, at the positions that tree-sitter gives in UTF-16 units.
import { countWhile } from "../../text/binary-search.ts";

/** The positions of a text in both units. */
export class CodePoints {
  /** Where each character of two units starts, in units. */
  readonly #pairs: number[];

  constructor(text: string) {
    this.#pairs = Array.from(text.matchAll(/[\u{10000}-\u{10ffff}]/gu), ({ index }) => index);
  }

  toUnits(point: number): number {
    return point + countWhile(this.#pairs.length, (i) => this.#pairs[i] - i < point);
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
        return Number(member) - countWhile(this.#pairs.length, (i) => this.#pairs[i] < Number(member));
      },
    });
  }
}
