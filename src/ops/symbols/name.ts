import { DowseError } from "../../base/errors.ts";
import { keyOf } from "../../text/words.ts";

const MAX_NAME_CHARS = 1000;

/** A name as someone asked for it. */
export interface Name {
  readonly text: string;
  /** `Type` in `Type.method`. */
  readonly qualifier?: string;
}

export function checkName(typed: string): void {
  if (typed.trim() === "")
    throw new DowseError("bad-argument", "a name is needed, such as parseConfig or Parser.parse");
  if (typed.length > MAX_NAME_CHARS || /[\n\0]/.test(typed.trim()))
    throw new DowseError("bad-argument", `a name is one line of at most ${MAX_NAME_CHARS} characters`);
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

export function checkedReadingsOf(typed: string): Name[] {
  checkName(typed);
  return readingsOf(typed);
}

/** What all styles of a name share, with spaces, sigils and marks such as Ruby's `!` left out. */
export const nameKeyOf = (name: string): string => keyOf(name.replace(/[^\p{Alphabetic}\p{M}\p{Nd}\p{Pc}]/gu, ""));
