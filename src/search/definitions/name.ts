import { keyOf } from "../../text/words.ts";

/** A name as someone asked for it. */
export interface Name {
  readonly text: string;
  /** `Type` in `Type.method`. */
  readonly qualifier?: string;
}

/** The ways to read what was typed, the most literal first: `a.b` may be a name in make or SQL, and `#x` is stored as `x`. */
export function readingsOf(typed: string): Name[] {
  const text = typed.trim();
  const bare = text.replace(/(?<!operator)\s*\(\s*\)?$/, "");
  const [, path, last] = /^(.*?\w[)>]*)(?:\.|::|#|->|\\)([^.:#\\]+)$/u.exec(bare.replace(/<[^<>]*>/g, "")) ?? [];
  const qualifier = path && /([^\s.:#\\(*&>]+)\)?$/.exec(path)?.[1];
  const names = [{ text }, { text: bare }, ...(qualifier ? [{ text: last, qualifier }] : [])];
  const plain = names.flatMap((name) => [name, { ...name, text: name.text.replace(/^(?:[#$:]|@@?)(?=.)/, "") }]);
  return plain.filter((name, i) => name.text && plain.findIndex((other) => other.text === name.text) === i);
}

/** What all styles of a name share, spaces and marks such as Ruby's `!` left out. */
export const nameKeyOf = (name: string): string => keyOf(name.replace(/[^\p{Alphabetic}\p{M}\p{Nd}\p{Pc}]/gu, ""));
