/** The controls that `JSON.stringify` leaves raw: DEL, C1 and those that reorder text. */
const RAW_CONTROLS = /[\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

/** JSON that parses to the same value, and cannot drive a terminal that shows it. */
export function jsonLine(value: unknown): string {
  const spell = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(RAW_CONTROLS, spell);
}
