/** The values of `parts`, one after another. */
export function joined<Values extends Int32Array | Float32Array>(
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
