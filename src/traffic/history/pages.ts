import { deflateRawSync, inflateRawSync } from "node:zlib";
import * as v from "valibot";
import { type HistoryTable, PAGE_SLOTS } from "./history-table.ts";

/** Two addresses, two ports and the protocol. */
const KEY_VALUES = 11;
const MOST_PAGE_BYTES = 1 << 22;

/** A page of a table's records. Its values are named, so that a later release with other fields can still read it. */
export const HistoryPage = v.object({
  fields: v.array(v.string()),
  /** Each record's key and values, as little-endian doubles. */
  records: v.string(),
  /** What each record has seen already. Without it, one repeated password would count anew after each restart. */
  seen: v.string(),
});
export type HistoryPage = v.InferOutput<typeof HistoryPage>;

const squeeze = (values: Float64Array | Int32Array): string => deflateRawSync(values, { level: 1 }).toString("base64");
const expand = (text: string): ArrayBuffer =>
  Uint8Array.from(inflateRawSync(Buffer.from(text, "base64"), { maxOutputLength: MOST_PAGE_BYTES })).buffer;

export const pageCount = ({ size }: HistoryTable): number => Math.ceil(size / PAGE_SLOTS);

export function encodePage(table: HistoryTable, page: number): HistoryPage {
  const { fields, values } = table;
  const width = KEY_VALUES + fields.length;
  const count = Math.min(PAGE_SLOTS, table.size - page * PAGE_SLOTS);
  const records = new Float64Array(count * width);
  for (let record = 0, slot = page * PAGE_SLOTS; record < count; record++, slot++) {
    const { addresses, sourcePort, destinationPort, protocol } = table.keyOf(slot);
    records.set([...addresses, sourcePort, destinationPort, protocol], record * width);
    records.set(values.subarray(slot * fields.length, (slot + 1) * fields.length), record * width + KEY_VALUES);
  }
  return {
    fields: [...fields],
    records: squeeze(records),
    seen: squeeze(table.novelty.wordsOf(page * PAGE_SLOTS, count)),
  };
}

/** Adds a page's records to a table. Throws if the page is damaged. */
export function decodePage({ fields, records, seen }: HistoryPage, table: HistoryTable): void {
  const [stored, sets] = [new Float64Array(expand(records)), new Int32Array(expand(seen))];
  const width = KEY_VALUES + fields.length;
  if (stored.length % width !== 0 || !stored.every(Number.isFinite)) throw new Error("its records do not fit");
  const places = table.fields.map((field) => fields.indexOf(field));
  for (let at = 0; at < stored.length; at += width) {
    const [sourcePort, destinationPort, protocol] = Uint16Array.from(stored.subarray(at + 8, at + KEY_VALUES));
    const addresses = Int32Array.from(stored.subarray(at, at + 8));
    const slot = table.open({ addresses, sourcePort, destinationPort, protocol }, stored[at + KEY_VALUES]);
    const [words, record] = [table.novelty.wordsOf(slot), at / width];
    // Sets of another layout mean nothing here.
    if (sets.length * width === words.length * stored.length)
      words.set(sets.subarray(record * words.length, (record + 1) * words.length));
    for (const [field, place] of places.entries()) {
      if (place >= 0) table.values[slot * places.length + field] = stored[at + KEY_VALUES + place];
    }
  }
}
