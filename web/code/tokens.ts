export type TokenKind = "plain" | "keyword" | "string" | "comment" | "constant" | "title" | "type" | "tag";

/** A stretch of a line, from the end of the token before up to `end`, in UTF-16 units. */
export type Token = readonly [end: number, kind: TokenKind];

/** The tokens of each of some consecutive lines. */
export type Colours = readonly (readonly Token[])[];

export interface ColourRequest {
  readonly id: number;
  readonly language: string;
  readonly lines: readonly string[];
}

export interface ColourReply {
  readonly id: number;
  readonly colours: Colours;
}
