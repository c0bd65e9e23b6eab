// What text a match must hold. As with a plan, it may ask for too little and never for too much.

export interface Literal {
  /** UTF-8, with a character for each byte. */
  readonly bytes: string;
  /** No word character stands next to it. */
  readonly isWhole: boolean;
}

/** An `and` of nothing holds for every text. */
export type Needs =
  | { readonly kind: "sequence"; readonly of: readonly Literal[] }
  | { readonly kind: "and" | "or"; readonly of: readonly Needs[] };

export const NOTHING: Needs = { kind: "and", of: [] };

export const literalOf = (text: string, isWhole: boolean): Literal => ({
  bytes: Buffer.from(text).toString("latin1"),
  isWhole,
});

const isWordAt = (text: string, at: number): boolean => {
  const char = text.charCodeAt(at);
  return (char >= 97 && char <= 122) || (char >= 65 && char <= 90) || (char >= 48 && char <= 57) || char === 95;
};

function holdsSequence(literals: readonly Literal[], text: string): boolean {
  let from = 0;
  for (const { bytes, isWhole } of literals) {
    let at = text.indexOf(bytes, from);
    while (at >= 0 && isWhole && (isWordAt(text, at - 1) || isWordAt(text, at + bytes.length)))
      at = text.indexOf(bytes, at + 1);
    if (at < 0) return false;
    from = at + bytes.length;
  }
  return true;
}

/** The text has a character for each byte. */
export function holds(needs: Needs, text: string): boolean {
  if (needs.kind === "sequence") return holdsSequence(needs.of, text);
  const holdsPart = (part: Needs): boolean => holds(part, text);
  return needs.kind === "and" ? needs.of.every(holdsPart) : needs.of.some(holdsPart);
}

/** What the same text needs in any encoding: its runs of ASCII. */
export function inAnyEncoding(needs: Needs): Needs {
  if (needs.kind !== "sequence") return { ...needs, of: needs.of.map(inAnyEncoding) };
  const runsOf = ({ bytes, isWhole }: Literal): Literal[] =>
    (bytes.match(/\p{ASCII}+/gu) ?? []).map((run) => ({ bytes: run, isWhole }));
  return { ...needs, of: needs.of.flatMap(runsOf) };
}
