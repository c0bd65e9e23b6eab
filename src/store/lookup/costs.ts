// What each step of a lookup takes, in microseconds, midway between blocks that are cached and those that are not. Only their proportions matter.

export const READ_COST = 2;
export const POSTING_COST = 0.0015;
export const VOCABULARY_BLOCK_COST = 1.4;
export const TEXT_BLOCK_COST = 1.5;
