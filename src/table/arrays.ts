interface ArrayType<Values> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: SharedArrayBuffer): Values;
}

type ColumnArray = Float32Array | Float64Array | Int32Array;

/** An array that worker threads can read without a copy. */
export function sharedArray<Values>(Type: ArrayType<Values>, length: number): Values {
  return new Type(new SharedArrayBuffer(length * Type.BYTES_PER_ELEMENT));
}

/** The values at `rows`, in that order, in shared memory. */
export function gather<Values extends ColumnArray>(values: Values, rows: ArrayLike<number>): Values {
  const taken = sharedArray(values.constructor as ArrayType<Values>, rows.length);
  for (let at = 0; at < taken.length; at++) taken[at] = values[rows[at]];
  return taken;
}

export function rowIndices(rows: number): Int32Array {
  const indices = new Int32Array(rows);
  for (let row = 0; row < indices.length; row++) indices[row] = row;
  return indices;
}

/** The rows below `count` that pass `test`, in order. */
export function rowsWhere(count: number, test: (row: number) => boolean): Int32Array {
  const rows = new Int32Array(count);
  let found = 0;
  for (let row = 0; row < count; row++) if (test(row)) rows[found++] = row;
  return rows.subarray(0, found);
}

/** How often each code below `size` occurs. Negative codes are not counted. */
export function countCodes(codes: Int32Array, size: number): Int32Array {
  const counts = new Int32Array(size);
  for (let row = 0; row < codes.length; row++) if (codes[row] >= 0) counts[codes[row]]++;
  return counts;
}

/** For each code below `size`, its rows in order. No code may be negative. */
export function rowsByCode(codes: Int32Array, size: number): Int32Array[] {
  const lists = Array.from(countCodes(codes, size), (count) => new Int32Array(count));
  const filled = new Int32Array(size);
  for (let row = 0; row < codes.length; row++) lists[codes[row]][filled[codes[row]]++] = row;
  return lists;
}

/** The values of `parts`, one after another. */
export function joined<Values extends ColumnArray | Uint16Array | Uint32Array>(
  Type: new (length: number) => Values,
  parts: Values[],
) {
  const all = new Type(parts.reduce((length, part) => length + part.length, 0));
  let end = 0;
  for (const part of parts) {
    all.set(part, end);
    end += part.length;
  }
  return all;
}

/** `fill` copies as memcpy does, where `copy` and `set` move a byte at a time into shared memory. */
export function copyToShared(source: Uint8Array, target: Buffer, at: number): void {
  if (source.length > 0) target.fill(source, at, at + source.length);
}

/** `target.set(source, at)` by way of `copyToShared`. */
export function copyValues<Values extends ColumnArray>(source: Values, target: Values, at: number): void {
  const { buffer, byteOffset, byteLength } = source;
  const into = Buffer.from(target.buffer, target.byteOffset + at * target.BYTES_PER_ELEMENT, byteLength);
  copyToShared(new Uint8Array(buffer, byteOffset, byteLength), into, 0);
}
