export const NO_BYTES = new Uint8Array(0);
export const [TAB, LINE_FEED, RETURN, SPACE, COLON] = [9, 10, 13, 32, 58];
/** The bit that makes an ASCII letter lower case. */
export const LOWER = 0x20;

const latin1Slice: (this: Uint8Array, from: number, to: number) => string = Buffer.prototype.latin1Slice;

/** One character for each byte. */
export function textOf(bytes: Uint8Array, at: number, end: number): string {
  return at < end ? latin1Slice.call(bytes, at, end) : "";
}

export function uint16(bytes: Uint8Array, at: number): number {
  return (bytes[at] << 8) | bytes[at + 1];
}

export function int32(bytes: Uint8Array, at: number): number {
  return (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];
}

export function lowerCase(byte: number): number {
  return (byte - 65) >>> 0 < 26 ? byte | LOWER : byte;
}

/** The place of the first `byte`, or `end`. */
export function find(bytes: Uint8Array, at: number, end: number, byte: number): number {
  let place = at;
  while (place < end && bytes[place] !== byte) place++;
  return place;
}

/** Whether the bytes, as far as they go, begin like `word`. Give it in lower case: the bytes' case does not matter. */
export function beginsLike(bytes: Uint8Array, at: number, end: number, word: string): boolean {
  const length = Math.min(word.length, end - at);
  for (let place = 0; place < length; place++)
    if (lowerCase(bytes[at + place]) !== word.charCodeAt(place)) return false;
  return true;
}

export function beginsWith(bytes: Uint8Array, at: number, end: number, word: string): boolean {
  return end - at >= word.length && beginsLike(bytes, at, end, word);
}
