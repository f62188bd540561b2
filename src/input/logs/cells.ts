import { readAddress } from "../../core/address-text.ts";

/** The values of one log entry, by the place of their column. A place of -1 is a column that the log lacks. */
export interface Cells {
  /** Empty if unset. */
  text(place: number): string;
  /** NaN if unset, and -1, which no field allows, if it is not a number. */
  number(place: number): number;
  /** Writes the four words at `to`. False if the cell holds no address. */
  address(place: number, words: Int32Array, to: number): boolean;
}

/** Above the longest address with the name of a link. */
const addressBytes = Buffer.alloc(128);

export function numberFrom(text: string): number {
  if (text === "") return Number.NaN;
  const value = Number(text);
  return Number.isNaN(value) ? -1 : value;
}

export function addressFrom(text: string, words: Int32Array, to: number): boolean {
  return readAddress(addressBytes, 0, addressBytes.write(text), words, to);
}

/** The members of a JSON object, taken in the order of `names`. */
export class NamedCells implements Cells {
  entry: Record<string, unknown> = {};

  constructor(private readonly names: readonly string[]) {}

  text(place: number): string {
    const value = this.entry[this.names[place]];
    return (typeof value === "string" && value !== "-") || typeof value === "number" ? `${value}`.trim() : "";
  }

  number(place: number): number {
    const value = this.entry[this.names[place]];
    return typeof value === "number" ? value : numberFrom(this.text(place));
  }

  address(place: number, words: Int32Array, to: number): boolean {
    return addressFrom(this.text(place), words, to);
  }
}
