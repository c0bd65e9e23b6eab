// Inputs that are nearly right, since those reach deepest into a parser.
import fc from "fast-check";

/** Half a surrogate pair stands for a byte that is not UTF-8 when the text is saved. */
const ODDITIES = [
  ..."\0\t\n\r \"'\\/:;,.-*?+|&^$#!@%=<>()[]{}~`0é\u00a0\u0301\u2028\ufeff\u0130\u212a中😀\u{f0000}\u{10ffff}",
  ...[
    "\udcff",
    "\ud83d",
    "\r\n",
    "-1",
    "1e999",
    "4294967296",
    "99999999999999999999",
    "__proto__",
    "constructor",
    "null",
  ],
];

const anyOf = (items) => fc.constantFrom(...items);
const place = fc.noBias(fc.nat(1 << 20));
const mostly = (usual, rare) => fc.oneof({ arbitrary: usual, weight: 6 }, rare);

/** One of the samples with a few pieces removed, inserted or repeated, or else pieces alone. */
export function textsLike(samples, words = []) {
  const piece = fc.oneof(
    anyOf([...words, ...ODDITIES]),
    anyOf(samples.flatMap((text) => text.match(/\w+|\W+/g) ?? [])),
  );
  const edit = fc.record({
    at: place,
    removed: mostly(fc.nat(2), fc.nat(80)),
    inserted: mostly(piece, anyOf(["", ...samples])),
    times: mostly(fc.constant(1), anyOf([2, 3, 40, 300])),
  });
  const apply = (text, { at, removed, inserted, times }) => {
    const start = at % (text.length + 1);
    return text.slice(0, start) + inserted.repeat(times) + text.slice(start + removed);
  };
  return mostly(
    fc
      .tuple(anyOf(samples), mostly(fc.array(edit, { maxLength: 2 }), fc.array(edit, { maxLength: 6 })))
      .map(([text, edits]) => edits.reduce(apply, text)),
    fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join("")),
  );
}

/** Each place in a value that holds another, as its owner and its key. */
const slotsIn = (value) =>
  typeof value === "object" && value !== null
    ? Object.keys(value).flatMap((key) => [[value, key], ...slotsIn(value[key])])
    : [];

/** One of the samples with a few of its parts removed, moved, or replaced by a value of any kind. */
export function valuesLike(samples) {
  const slots = samples.flatMap(slotsIn);
  const parts = slots.map(([owner, key]) => owner[key]);
  const texts = textsLike(parts.filter((part) => typeof part === "string" && part !== ""));
  const edit = fc.record({
    at: place,
    key: mostly(fc.constant(undefined), anyOf(slots.map(([, key]) => key))),
    value: fc.oneof(anyOf(parts), texts, anyOf([undefined, null, true, 0, -1, 1e300, "", [], {}, [null], [[]]])),
  });
  const apply = (whole, { at, key, value }) => {
    const all = slotsIn(whole);
    const [owner, own] = all[at % all.length] ?? [whole, "key"];
    owner[key ?? own] = structuredClone(value);
    return whole;
  };
  return fc
    .tuple(anyOf(samples), fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([sample, edits]) => edits.reduce(apply, structuredClone(sample)));
}

/** What a disk, a copy that was cut short or a backup that was half restored does to the files of a directory. */
export const damages = fc.array(
  fc.record({
    kind: anyOf(["flip", "flip", "zero", "cut", "insert", "remove", "swap"]),
    file: place,
    // Headers and footers are a small part of a file, and most of what is parsed.
    at: fc.oneof(place, fc.integer({ min: -40, max: 12 })),
    size: fc.integer({ min: 1, max: 600 }),
  }),
  { minLength: 1, maxLength: 3 },
);

/** `files` are bytes by path. A file that is removed becomes undefined. */
export function damaged(files, edits) {
  const [paths, result] = [Object.keys(files), { ...files }];
  for (const { kind, file, at, size } of edits) {
    const path = paths[file % paths.length];
    const bytes = Buffer.from(result[path] ?? []);
    const start = Math.max(0, at < 0 ? bytes.length + at : at % (bytes.length || 1));
    if (kind === "flip") bytes[start] ^= 1 << (size % 8);
    if (kind === "zero") bytes.subarray(start, start + size).fill(0);
    result[path] = {
      cut: bytes.subarray(0, start),
      insert: Buffer.concat([bytes.subarray(0, start + size), bytes.subarray(start)]),
      swap: files[paths[size % paths.length]],
      flip: bytes,
      zero: bytes,
    }[kind];
  }
  return result;
}
