// A slice is the part of a text block that is cached: those of its lines whose numbers in the segment differ only in their
// last SLICE_BITS bits. The kernel imports this file too, so it holds constants only. A slice starts at a multiple of 4:
//   u32  a link for the cache, the id of its segment, the number of its first line, and that line's offset in the stream
//   u16  how many lines it has
//   u16  where each line starts in the text, and then where the last ends
//   the text, from SLICE_HEADER_BYTES on

export const SLICE_BITS = 3;
export const SLICE_SEGMENT_AT = 4;
export const SLICE_LINE_AT = 8;
export const SLICE_OFFSET_AT = 12;
export const SLICE_COUNT_AT = 16;
export const SLICE_BOUNDS_AT = 18;
export const SLICE_HEADER_BYTES = SLICE_BOUNDS_AT + 2 * ((1 << SLICE_BITS) + 1);

/** More text, or more lines in a row, are read about as quickly from their block. */
export const MAX_SLICE_TEXT_BYTES = 2048;
export const MAX_CACHED_LINES = 16;
