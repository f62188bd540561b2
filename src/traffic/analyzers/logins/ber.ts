import type { Cursor } from "../cursor.ts";

export const [INTEGER, SEQUENCE] = [0x02, 0x30];
/** The tag of a constructed, context-specific field, less its number. */
const CONTEXT = 0xa0;

/** Reads the length that follows a tag in ASN.1's basic encoding. */
export function berLength(cursor: Cursor): number {
  const first = cursor.byte();
  return first < 0x80 ? first : cursor.number(Math.min(first & 0x7f, 4));
}

/** The contents of the next element, whatever its tag. */
export function contents(cursor: Cursor): Cursor {
  return cursor.part(berLength(cursor.skip(1)));
}

export function integer(cursor: Cursor): number {
  const digits = contents(cursor);
  return digits.number(Math.min(digits.left, 4));
}

/** Moves on to a sequence's numbered field, and gives the element in it. Empty if the field is absent. */
export function field(sequence: Cursor, number: number): Cursor {
  while (sequence.left > 0 && sequence.bytes[sequence.at] < CONTEXT + number) contents(sequence);
  return sequence.left > 0 && sequence.bytes[sequence.at] === CONTEXT + number ? contents(sequence) : sequence.part(0);
}
