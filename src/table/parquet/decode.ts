import { createContext, runInContext } from "node:vm";
import type { DecodedArray, Encoding } from "hyparquet";
import { assembleColumn } from "hyparquet/src/assemble.js";
import { convert, convertWithDictionary } from "hyparquet/src/convert.js";
import { readDataPage } from "hyparquet/src/datapage.js";
import { readPlain } from "hyparquet/src/plain.js";
import type { AsyncPages, ColumnDecoder, DataPage } from "hyparquet/src/types.js";
import { joined, rowIndices } from "../arrays.ts";
import { type Cell, cellOf } from "../cells.ts";
import type { Stretch } from "../growing-column.ts";
import { checkRunLengths, type PackedPage, readerOf, unpack, unpackDataPage } from "./pages.ts";

/** A usual page takes milliseconds. */
const DELTA_PAGE_MS = 10_000;

/** The pages of a column that has no columns inside it, in one row group. */
export interface Leaf {
  readonly pages: readonly PackedPage[];
  readonly decoder: ColumnDecoder;
}

interface DecodedPage extends DataPage {
  readonly encoding: Encoding;
  /** If present, `dataPage` holds places in it. */
  readonly dictionary?: DecodedArray;
}

let timed: object | undefined;

/** Damaged block sizes can send the library back over a delta-encoded page for ever, and only a script can be stopped. */
function withDeadline(decode: () => DataPage): DataPage {
  timed ??= createContext();
  return runInContext("decode()", Object.assign(timed, { decode }), { timeout: DELTA_PAGE_MS });
}

function* decodePages({ pages, decoder }: Leaf): Generator<DecodedPage> {
  let dictionary: DecodedArray | undefined;
  for (const page of pages) {
    const { type, dictionary_page_header: entries, uncompressed_page_size: size } = page.header;
    if (type === "DICTIONARY_PAGE" && entries) {
      const reader = readerOf(unpack(page.bytes, size, decoder));
      dictionary = convert(readPlain(reader, decoder.type, entries.num_values, decoder.element.type_length), decoder);
      continue;
    }
    const [bytes, header] = unpackDataPage(page, decoder);
    const { encoding } = header;
    checkRunLengths(bytes, header, decoder);
    const decode = () => readDataPage(bytes, header, decoder);
    const decoded = encoding.startsWith("DELTA") ? withDeadline(decode) : decode();
    yield { ...decoded, encoding, dictionary: encoding.endsWith("_DICTIONARY") ? dictionary : undefined };
  }
}

/** By halves, since making a BigInt of each takes ten times as long. */
function longsAsNumbers({ buffer, byteOffset, length }: BigInt64Array): Float64Array {
  const [halves, numbers] = [new Int32Array(buffer, byteOffset, 2 * length), new Float64Array(length)];
  for (let at = 0; at < length; at++) numbers[at] = halves[2 * at + 1] * 2 ** 32 + (halves[2 * at] >>> 0);
  return numbers;
}

function cellsOf(values: DecodedArray): Float64Array | Cell[] {
  if (values instanceof Float64Array) return values;
  if (values instanceof BigInt64Array) return longsAsNumbers(values);
  if (Array.isArray(values) || values instanceof BigUint64Array) return Array.from(values, cellOf);
  return new Float64Array(values);
}

function checkedPlaces(places: ArrayLike<number>, limit: number): ArrayLike<number> {
  for (let at = 0; at < places.length; at++) {
    if (!(places[at] >= 0 && places[at] < limit)) throw new Error("a row points past its column's dictionary");
  }
  return places;
}

/** For each row, its value's place in the dictionary or else in the page, or -1 if it has none. */
function placesOf({ definitionLevels: present, dataPage, dictionary }: DecodedPage): ArrayLike<number> {
  const stored = dictionary ? checkedPlaces(dataPage as number[], dictionary.length) : rowIndices(dataPage.length);
  if (present.length <= stored.length) return stored;
  const places = new Int32Array(present.length);
  for (let row = 0, next = 0; row < places.length; row++) places[row] = present[row] ? (stored[next++] ?? -1) : -1;
  return places;
}

/** A dictionary's values stay apart from the rows, so that each is converted once. */
export function decodeFlat(leaf: Leaf): Stretch[] {
  const stretches: Stretch[] = [];
  let shared: DecodedArray | undefined;
  for (const page of decodePages(leaf)) {
    const { dictionary, dataPage } = page;
    if (!dictionary || dictionary !== shared) {
      stretches.push({ values: cellsOf(dictionary ?? convert(dataPage, leaf.decoder)), places: [] });
    }
    shared = dictionary;
    stretches[stretches.length - 1].places.push(placesOf(page));
  }
  return stretches;
}

function decodeLevelled(leaf: Leaf, rows: number): AsyncPages {
  const pages = [...decodePages(leaf)];
  const data = pages.map((page) => convertWithDictionary(page.dataPage, page.dictionary, page.encoding, leaf.decoder));
  const [definitionLevels, repetitionLevels] = (["definitionLevels", "repetitionLevels"] as const).map((levels) =>
    joined(
      Uint32Array,
      pages.map((page) => Uint32Array.from(page[levels])),
    ),
  );
  const entries = definitionLevels.length || data.reduce((sum, values) => sum + values.length, 0);
  const found = entries - repetitionLevels.filter(Boolean).length;
  if (found !== rows) throw new Error(`a nested column has ${found} of ${rows} rows`);
  return { data, skipped: 0, definitionLevels, repetitionLevels };
}

/** A column of lists, maps or records, as JSON. */
export function decodeNested(leaves: readonly Leaf[], rows: number): Stretch[] {
  const { schemaPath, parsers } = leaves[0].decoder;
  const columns = new Map(leaves.map((leaf) => [leaf.decoder.pathInSchema.join("."), decodeLevelled(leaf, rows)]));
  return [{ values: cellsOf(assembleColumn(schemaPath[1], columns, parsers, 0, rows)), places: [rowIndices(rows)] }];
}
