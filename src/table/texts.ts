import { isAscii } from "node:buffer";

/** Many cells in one string, so that a cell needs no string of its own until it proves to be new. */
export interface Texts {
  readonly joined: string;
  /** Where each cell starts, and then where the last one ends. */
  readonly bounds: Int32Array;
}

export const textCount = ({ bounds }: Texts): number => bounds.length - 1;

export const textAt = ({ joined, bounds }: Texts, index: number): string =>
  joined.slice(bounds[index], bounds[index + 1]);

export function listTexts(texts: Texts): string[] {
  const cells: string[] = [];
  for (let index = 0; index < textCount(texts); index++) cells.push(textAt(texts, index));
  return cells;
}

export function joinTexts(cells: readonly string[]): Texts {
  const bounds = new Int32Array(cells.length + 1);
  for (let index = 0; index < cells.length; index++) bounds[index + 1] = bounds[index] + cells[index].length;
  return { joined: cells.join(""), bounds };
}

/** Cells of UTF-8 that lie end to end, with `bounds` counted in bytes from 0. The result needs neither array. */
export function decodeTexts(bytes: Buffer, bounds: Int32Array): Texts {
  if (isAscii(bytes)) return { joined: bytes.toString("latin1"), bounds: bounds.slice() };
  const latin = bytes.toString("latin1");
  const cells = listTexts({ joined: latin, bounds });
  const decode = (index: number): string => bytes.toString("utf8", bounds[index], bounds[index + 1]);
  return joinTexts(cells.map((cell, index) => (/[\x80-\xff]/.test(cell) ? decode(index) : cell)));
}

/** Applies `change` to the cells that hold `sign`, which are seldom any. */
export function changeTexts(texts: Texts, sign: string, change: (cell: string) => string): Texts {
  if (!texts.joined.includes(sign)) return texts;
  return joinTexts(listTexts(texts).map((cell) => (cell.includes(sign) ? change(cell) : cell)));
}
