import { readAddressText } from "../../core/read-address.ts";
import type { Members } from "./members.ts";
import { bytesOf } from "./members.ts";

/** The values of one log entry, by the place of their column. A place of -1 is a column that the log lacks. */
export interface Cells {
  /** Empty if unset. */
  text(place: number): string;
  /** A client's text as Zeek logged it, untrimmed, with a character for each byte. Empty if unset. */
  bytes(place: number): string;
  /** NaN if unset, and -1, which no field allows, if it is not a number. */
  number(place: number): number;
  /** Writes the four words at `to`. False if the cell holds no address. */
  address(place: number, words: Int32Array, to: number): boolean;
}

export function numberFrom(text: string): number {
  if (text === "") return Number.NaN;
  const value = Number(text);
  return Number.isNaN(value) ? -1 : value;
}

/** The members of a JSON object, taken in the order of `names`. */
export class NamedCells implements Cells {
  entry: Members = {};

  constructor(private readonly names: readonly string[]) {}

  text(place: number): string {
    const value = this.entry[this.names[place]];
    if (typeof value === "boolean") return value ? "T" : "F";
    return (typeof value === "string" && value !== "-") || typeof value === "number" ? `${value}`.trim() : "";
  }

  bytes(place: number): string {
    const value = this.entry[this.names[place]];
    return Array.isArray(value) ? value.map((item) => bytesOf(item).replaceAll(",", "\\x2c")).join() : bytesOf(value);
  }

  number(place: number): number {
    const value = this.entry[this.names[place]];
    return typeof value === "number" ? value : numberFrom(this.text(place));
  }

  address(place: number, words: Int32Array, to: number): boolean {
    return readAddressText(this.text(place), words, to);
  }
}
