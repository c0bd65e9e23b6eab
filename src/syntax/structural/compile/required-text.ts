// The text that a match must hold. Like a plan, it only narrows: it may require too little, and never too much.

export interface RequiredLiteral {
  /** UTF-8, with a character for each byte. */
  readonly bytes: string;
  /** No word character stands next to it. */
  readonly isWhole: boolean;
}

/** An `and` of nothing holds for every text. */
export type RequiredText =
  | { readonly kind: "sequence"; readonly of: readonly RequiredLiteral[] }
  | { readonly kind: "and" | "or"; readonly of: readonly RequiredText[] };

export const NO_REQUIREMENT: RequiredText = { kind: "and", of: [] };

export const literalOf = (text: string, isWhole: boolean): RequiredLiteral => ({
  bytes: Buffer.from(text).toString("latin1"),
  isWhole,
});

const isWordAt = (text: string, at: number): boolean => {
  const char = text.charCodeAt(at);
  return (char >= 97 && char <= 122) || (char >= 65 && char <= 90) || (char >= 48 && char <= 57) || char === 95;
};

function holdsSequence(literals: readonly RequiredLiteral[], text: string): boolean {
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
export function hasRequiredText(required: RequiredText, text: string): boolean {
  if (required.kind === "sequence") return holdsSequence(required.of, text);
  const holdsPart = (part: RequiredText): boolean => hasRequiredText(part, text);
  return required.kind === "and" ? required.of.every(holdsPart) : required.of.some(holdsPart);
}

/** What is required in any encoding: its runs of ASCII. */
export function inAnyEncoding(required: RequiredText): RequiredText {
  if (required.kind !== "sequence") return { ...required, of: required.of.map(inAnyEncoding) };
  const runsOf = ({ bytes, isWhole }: RequiredLiteral): RequiredLiteral[] =>
    (bytes.match(/\p{ASCII}+/gu) ?? []).map((run) => ({ bytes: run, isWhole }));
  return { ...required, of: required.of.flatMap(runsOf) };
}
