// A segment holds contents: their text, and what finds lines in it. It is a container (see files/container.ts) and never
// changes. The kernels import this file too, so it holds constants only.
//
// The contents' text forms one stream of lines, numbered from 0 through the whole segment. A content that lacks its last
// line end is given one.
//
// Chunks, in order:
//   text blocks        Whole lines, about TEXT_BLOCK_BYTES of them, compressed as literals and matches in turn, literals
//                      first and last. Literals are a count in 4 bits, then the bytes; two counts share a byte, the low half
//                      first, which stands before the first of the two. A match is a u16: its distance in the high 12 bits,
//                      its length less MIN_MATCH in the low 4. A count or length of 15 has bytes added, up to one under 255.
//                      This is LZ4 with distances cut to the size of a block, which saves a twelfth. It is not taken from a
//                      library because a reader must work in place and stop at the line that it wants.
//   long postings      For each word with more than INLINE_POSTINGS_BYTES of them, in word order: the gaps between its lines.
//   vocabulary blocks  WORDS_PER_BLOCK words, sorted by key (text/words.ts), and compressed as text is:
//                        u32  where the block's first long postings start, from the start of all long postings
//                        u16  the size of the spellings
//                        each spelling: u8 bytes shared with the one before, u8 further bytes, those bytes
//                        each word: its first line less that of the word before (zigzag), the size of its gaps,
//                                   and the gaps unless they are long
//   gram lists         For each gram, the first block that has it, then gaps. A trigram of keys lists vocabulary blocks;
//                      a feature of text lists text blocks.
// Numbers without a stated width are LEB128 varints, and all are little-endian. So a block of `get` on line 3, and `Geta`
// on lines 1 and 5, reads  00000000 0b00  00 03 "get"  00 04 "Geta"  06 00  03 01 04.
//
// Columns, of u32 but for `fences` and `fenceShared`, which are bytes. Those marked + have one more entry, for the end:
//   contentHashes, contentSizes, contentLines+, contentOffsets+    per content
//   textPositions+, textLines+, textOffsets+                       per text block
//   vocabularyPositions+, fenceBounds+, fenceShared, keyLengths    per vocabulary block
//   vocabularySizes                                                per vocabulary block, before compression
//   letters                                                        two per vocabulary block
//   fences                                                         each vocabulary block's first key, end to end
//   grams, gramPositions+                                          per gram that occurs
// Positions count bytes of the file, offsets bytes of the stream. `fenceShared` says how much of its fence all keys of a
// block share, and bit n of `keyLengths` that one of them has n characters (31: or more). Of `letters`, the first has bit
// n if a spelling has the nth capital from A, and the second likewise for small letters.

/** Small, since one matching line costs half a block of decompression. */
export const TEXT_BLOCK_BYTES = 4096;
export const MIN_MATCH = 4;
export const MAX_DISTANCE = 4095;
export const WORDS_PER_BLOCK = 32;
export const VOCABULARY_HEADER_BYTES = 6;
export const INLINE_POSTINGS_BYTES = 32;
export const CHECKSUM_BYTES = 4;

/** A longer word is filed as windows of up to this size, cut at characters, so never under LONG_WORD_BYTES. */
export const WINDOW_BYTES = 255;
/** Any piece of a word up to this size lies whole in one of its windows. */
export const WINDOW_OVERLAP = 128;
/** Before compression. */
export const MAX_VOCABULARY_BLOCK_BYTES =
  VOCABULARY_HEADER_BYTES + WORDS_PER_BLOCK * (2 + WINDOW_BYTES + 10 + INLINE_POSTINGS_BYTES);

/** A trigram is three symbols of this many bits. Symbol 0 is the end of a key. */
export const SYMBOL_BITS = 6;
/** A feature is this plus `32 * first + second`, for two marks counted from 1. A lone mark has 0 for its first. */
export const FEATURES = 1 << (3 * SYMBOL_BITS);
export const GRAM_COUNT = FEATURES + 1024;
/** No pair has 0 for its second mark, which leaves those features for other uses. */
export const NON_ASCII_FEATURE = FEATURES;
/** Feature `FEATURES + 32 * n`, for n from 1, is a line of at least `LONG_LINE_BYTES << (n - 1)` bytes. */
export const LONG_LINE_BYTES = 64;
