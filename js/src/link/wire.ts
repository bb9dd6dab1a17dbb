/** Puts binary buffers back into a message. Mirrored in laal_widgets/widgets/wire.py. */

const ARRAYS = {
  int8: Int8Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

export function unpack(value: unknown, buffers: ArrayBufferView[]): unknown {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map((item) => unpack(item, buffers));
  if ("$buffer" in value) {
    const { $buffer, type } = value as { $buffer: number; type: keyof typeof ARRAYS };
    const view = buffers[$buffer];
    // A copy, since a view into the socket's message need not be aligned.
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice();
    return new ARRAYS[type](bytes.buffer);
  }
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [name, unpack(item, buffers)]),
  );
}

/** One bit a row, as base64: a region of a million rows stays far below the message limit. */
export function packRows(rows: Uint32Array): string {
  const bytes = new Uint8Array(rows.reduce((size, row) => Math.max(size, (row >> 3) + 1), 0));
  for (const row of rows) bytes[row >> 3] |= 1 << (row & 7);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export const flaggedRows = (flags: Uint8Array): Uint32Array =>
  new Uint32Array(flags.length).map((_, row) => row).filter((row) => flags[row]);

/** The rows in such a mask. */
export function unpackMask(mask: string): Uint32Array {
  const bytes = atob(mask);
  const rows = new Uint32Array(8 * bytes.length).map((_, row) => row);
  return rows.filter((row) => (bytes.charCodeAt(row >> 3) >> (row & 7)) & 1);
}
