// Queries are drawn from the tree itself, by a seed, so that the benchmark fits any tree and can be run on fresh ones.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Workbench } from "./workbench.ts";

const SAMPLED_FILES = 400;

export interface GrepQuery {
  readonly pattern: string;
  readonly ignoreCase?: boolean;
  /** It holds no word for an index to look up. */
  readonly isHard?: boolean;
}

const escaped = (text: string): string => text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&");

export class Samples {
  #state: number;
  readonly #text: string;
  /** Identifiers by the number of sampled files that have them, most first. */
  readonly #words: string[];

  constructor({ tree, paths }: Workbench, seed: number) {
    this.#state = seed;
    const texts = Array.from({ length: SAMPLED_FILES }, () => readFileSync(join(tree, this.pick(paths)), "latin1"))
      .filter((text) => !text.includes("\0"))
      .map((text) => text.slice(0, 1 << 16));
    const counts = new Map<string, number>();
    for (const word of texts.flatMap((text) => [...new Set(text.match(/\b[A-Za-z_]\w+/g))])) {
      counts.set(word, (counts.get(word) ?? 0) + 1);
    }
    this.#text = texts.join("\n");
    this.#words = [...counts].sort(([, a], [, b]) => b - a).map(([word]) => word);
  }

  pick<T>(items: ArrayLike<T>): T {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return items[Math.floor((this.#state / 2 ** 32) * items.length)];
  }

  /** Names of two or more parts. */
  get names(): string[] {
    return this.#words.filter((word) => word.length >= 8 && word.length <= 30 && /[a-z][A-Z]|[a-z]_[a-z]/.test(word));
  }

  /** Short words that nearly every file has. */
  get commonWords(): string[] {
    return this.#words.filter((word) => word.length === 3).slice(0, 3);
  }

  grepQueries(): GrepQuery[] {
    const { names } = this;
    const name = (): string => this.pick(names);
    const common = (): string => this.pick(names.slice(0, 20));
    const piece = (shape: RegExp): string => escaped(this.pick(this.#text.match(shape) ?? [name()]));
    return [
      { pattern: name() },
      { pattern: name() },
      { pattern: name(), ignoreCase: true },
      { pattern: name().slice(1, -1) },
      { pattern: `${name()}qzx` },
      { pattern: piece(/\b[a-z]{3,} [a-z]{2,} [a-z]{4,}\b/g) },
      { pattern: piece(/\b\w{3,}(\.|->)\w{3,}(\.|->|\()\w+/g) },
      { pattern: `[A-Za-z]+${common().slice(-6)}\\(` },
      { pattern: `${common()}.*\\w+, \\w+` },
      { pattern: [name(), name(), name(), name()].join("|") },
      { pattern: `\\b${common()}\\b` },
      { pattern: piece(/\breturn [\w.-]{3,};?/g) },
      { pattern: common() },
      { pattern: String.raw`\b\d{1,3}(\.\d{1,3}){3}\b`, isHard: true },
      { pattern: String.raw`\[\s*\]\s*\)`, isHard: true },
      { pattern: "^.{300,}$", isHard: true },
      { pattern: String.raw`[a-z]{6}\d{3}[A-Z]`, isHard: true },
    ];
  }
}
