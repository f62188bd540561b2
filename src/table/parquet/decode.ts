import { createContext, runInContext } from "node:vm";
import type { DecodedArray, Encoding } from "hyparquet";
import { joined } from "../arrays.ts";
import { type Cell, cellOf } from "../cells.ts";
import type { Stretch } from "../growing-column.ts";
import {
  type AsyncPages,
  assembleColumn,
  type ColumnDecoder,
  convert,
  getMaxDefinitionLevel,
  getMaxRepetitionLevel,
  readDataPage,
} from "./internals.ts";
import { type DataPage, LENGTH_BYTES, type PackedPage, unpack, unpackDataPage } from "./pages.ts";
import { decodeRuns } from "./runs.ts";

/** A usual page takes milliseconds. */
const DELTA_PAGE_MS = 10_000;
const FLAGS = [false, true];
const NO_LEVELS = new Int32Array(0);

/** The pages of a column that has no columns inside it, in one row group. */
export interface Leaf {
  readonly pages: readonly PackedPage[];
  readonly decoder: ColumnDecoder;
}

interface StoredValues {
  /** A page's own, or a dictionary. */
  readonly values: DecodedArray;
  /** Each stored value's place in a dictionary. Valid until the next page is decoded. */
  readonly places?: Int32Array;
}

interface DecodedPage extends StoredValues {
  /** Each is empty where it would say nothing. */
  readonly repetitionLevels: Int32Array;
  readonly definitionLevels: Int32Array;
}

const isDictionary = ({ header }: PackedPage): boolean => header.type === "DICTIONARY_PAGE";

let timed: object | undefined;

/** Damaged block sizes can send the library back over a delta-encoded page for ever, and only a script can be stopped. */
function withDeadline(decode: () => DecodedArray): DecodedArray {
  timed ??= createContext();
  return runInContext("decode()", Object.assign(timed, { decode }), { timeout: DELTA_PAGE_MS });
}

function decodeValues(bytes: Uint8Array, count: number, encoding: Encoding, decoder: ColumnDecoder): DecodedArray {
  // With no path, the library looks for no levels before the values.
  const bare = { ...decoder, schemaPath: [] };
  const header = {
    num_values: count,
    encoding,
    definition_level_encoding: "RLE",
    repetition_level_encoding: "RLE",
  } as const;
  const decode = () => readDataPage(bytes, header, bare).dataPage;
  return convert(encoding.startsWith("DELTA") ? withDeadline(decode) : decode(), decoder);
}

function storedValues(
  { encoding, values }: DataPage,
  count: number,
  dictionary: DecodedArray,
  decoder: ColumnDecoder,
): StoredValues {
  if (count === 0) return { values: new Float64Array(0) };
  if (encoding === "RLE") {
    if (decoder.type !== "BOOLEAN") throw new Error("a page has runs of something other than flags");
    return { values: FLAGS, places: decodeRuns(values.subarray(LENGTH_BYTES), 1, count, 1).values };
  }
  if (!encoding.endsWith("_DICTIONARY")) return { values: decodeValues(values, count, encoding, decoder) };
  if (dictionary.length === 0) throw new Error("a column lacks its dictionary");
  return { values: dictionary, places: decodeRuns(values.subarray(1), values[0], count, dictionary.length - 1).values };
}

function decodeLevels(runs: Uint8Array, count: number, highest: number) {
  if (highest === 0) return { values: NO_LEVELS, highestCount: count };
  return decodeRuns(runs, 32 - Math.clz32(highest), count, highest);
}

function* decodePages({ pages, decoder }: Leaf, nested: boolean): Generator<DecodedPage> {
  const highest = [getMaxRepetitionLevel(decoder.schemaPath), getMaxDefinitionLevel(decoder.schemaPath)];
  let dictionary: DecodedArray = [];
  for (const packed of pages) {
    if (isDictionary(packed)) {
      const bytes = unpack(packed.bytes, packed.header.uncompressed_page_size, decoder);
      dictionary = decodeValues(bytes, packed.count, "PLAIN", decoder);
      continue;
    }
    const page = unpackDataPage(packed, highest, decoder);
    const repetitionLevels = nested ? decodeLevels(page.levels[0], page.count, highest[0]).values.slice() : NO_LEVELS;
    const { values: levels, highestCount: stored } = decodeLevels(page.levels[1], page.count, highest[1]);
    const definitionLevels = nested || stored < page.count ? levels.slice() : NO_LEVELS;
    const { values, places } = storedValues(page, stored, dictionary, decoder);
    yield { values, places, repetitionLevels, definitionLevels };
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

/** Turns the levels of a page with missing values into each row's place among its values, or -1. */
function placesWithGaps({ definitionLevels: levels, places }: DecodedPage): Int32Array {
  for (let row = 0, next = 0; row < levels.length; row++) {
    if (levels[row] === 0) levels[row] = -1;
    else levels[row] = places ? places[next++] : next++;
  }
  return levels;
}

/** The rows that the pages of a flat column claim. Each page gives as many as it claims, or fails. */
export function countRows({ pages }: Leaf): number {
  return pages.reduce((sum, page) => sum + (isDictionary(page) ? 0 : page.count), 0);
}

/** Each stretch is valid until the next. A dictionary's values stay apart from the rows, so each is converted once. */
export function* decodeFlat(leaf: Leaf): Generator<Stretch> {
  let source: DecodedArray | undefined;
  let values: Stretch["values"] = [];
  for (const page of decodePages(leaf, false)) {
    if (page.values !== source) [source, values] = [page.values, cellsOf(page.values)];
    yield { values, places: page.definitionLevels.length > 0 ? placesWithGaps(page) : page.places };
  }
}

function decodeLevelled(leaf: Leaf, rows: number): AsyncPages {
  const pages = Array.from(decodePages(leaf, true), ({ values, places, ...levels }) => ({
    ...levels,
    values: places ? Array.from(places, (place) => values[place]) : values,
  }));
  const data = pages.map((page) => page.values);
  const [definitionLevels, repetitionLevels] = (["definitionLevels", "repetitionLevels"] as const).map((levels) =>
    joined(
      Uint32Array,
      pages.map((page) => new Uint32Array(page[levels])),
    ),
  );
  const entries = definitionLevels.length || data.reduce((sum, values) => sum + values.length, 0);
  const found = entries - repetitionLevels.filter(Boolean).length;
  if (found !== rows) throw new Error(`a nested column has ${found} of ${rows} rows`);
  return { data, skipped: 0, definitionLevels, repetitionLevels };
}

/** A column of lists, maps or records, as JSON. */
export function decodeNested(leaves: readonly Leaf[], rows: number): Stretch {
  const { schemaPath, parsers } = leaves[0].decoder;
  const columns = new Map(leaves.map((leaf) => [leaf.decoder.pathInSchema.join("."), decodeLevelled(leaf, rows)]));
  return { values: cellsOf(assembleColumn(schemaPath[1], columns, parsers, 0, rows)) };
}
