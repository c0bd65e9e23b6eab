// An automaton's table has a row for each state, and in it a u16 for each byte: the state that the byte leads to. The three states
// below START lead only to themselves, so their rows are the same for all. The kernel imports this file too, so it holds constants only.

/** Not worked out yet. */
export const UNKNOWN = 0;
/** The line matches, whatever follows. */
export const MATCH = 1;
/** It takes the regex library to tell. */
export const UNSURE = 2;
/** At the start of a line. So a line end leads here if its line has no match. */
export const START = 3;

export const ROW_WIDTH = 256;
export const MAX_STATES = 1024;
