import { keyOf } from "../../text/words.ts";

/** A name as someone asked for it. */
export interface Name {
  readonly text: string;
  /** `Type` in `Type.method`. */
  readonly qualifier?: string;
}

/** The ways to read what was typed, the most literal first: `a.b` may be one name, in make or SQL. */
export function readingsOf(typed: string): Name[] {
  const text = typed.trim();
  const bare = text.replace(/(?<!operator ?)\s*\(\s*\)?$/, "") || text;
  const parts = /^(?:.*[\s.:#\\(*&>])?([^\s.:#\\(*&>]+?)\)?(?:\.|::|#|->|\\)([^.:#\\]+)$/u.exec(
    bare.replace(/<[^<>]*>(?=[.:])/g, ""),
  );
  return parts ? [{ text: bare }, { text: parts[2], qualifier: parts[1] }] : [{ text: bare }];
}

/** What all styles of a name share, with spaces, sigils and marks such as Ruby's `!` left out. */
export const nameKeyOf = (name: string): string => keyOf(name.replace(/[^\p{Alphabetic}\p{M}\p{Nd}\p{Pc}]/gu, ""));
