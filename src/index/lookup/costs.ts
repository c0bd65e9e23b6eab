// What each step of a lookup takes, in microseconds. Only their proportions matter.

export const READ_COST = 2;
export const POSTING_COST = 0.0015;
export const VOCABULARY_BLOCK_COST = 2;
export const TEXT_BLOCK_COST = 3;
