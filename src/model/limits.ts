// What one request may cost. docs/api.md states each of these.

export const MAX_RULES_CHARS = 16_384;
/** For a repository's name, a path, a ref or a glob. */
export const MAX_NAME_CHARS = 4096;
/** For the request line and all headers. A longest query of any characters fits, when it is percent-encoded. */
export const MAX_HEAD_BYTES = 64 << 10;
export const DEFAULT_HITS = 20;
export const MAX_PAGE_HITS = 1000;
export const MAX_GREP_LINES = 10_000;
/** For a parameter that may be given several times. */
export const MAX_REPEATS = 100;
export const MAX_ZOEKT_FILES = 10_000;
export const MAX_ZOEKT_MATCHES = 100_000;
/** Room for the ids of 90,000 repositories. */
export const MAX_ZOEKT_BODY_BYTES = 1 << 20;
export const MAX_REPLY_BYTES = 32 << 20;
/** For all large answers together that are being sent. */
export const MAX_UNSENT_BYTES = 96 << 20;
/** How long a client may read nothing of an answer. */
export const MAX_STALL_MS = 30_000;
/** GitHub sends no larger payload. */
export const MAX_WEBHOOK_BYTES = 25 << 20;
/** Queries that run or wait. */
export const MAX_QUERIES = 1024;
export const MAX_QUERIES_PER_CALLER = 256;
export const DEFAULT_TIMEOUT_MS = 20_000;
export const DEFAULT_REQUESTS_PER_MINUTE = 3000;
