/** Up to this length, a loop over the bytes is faster than making a view for a native call. */
export const SHORT_BYTES = 64;

export function copyBytes(source: Uint8Array, from: number, to: number, target: Uint8Array, at: number): void {
  if (to - from > SHORT_BYTES) target.set(viewOf(source, from, to), at);
  else for (let i = from, j = at; i < to; i++, j++) target[j] = source[i];
}

/** As `subarray`, which is several times slower on a Buffer. */
export function viewOf(bytes: Uint8Array, from: number, to: number): Uint8Array {
  return new Uint8Array(bytes.buffer, bytes.byteOffset + from, to - from);
}
