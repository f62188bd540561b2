import type { SchemaTree } from "hyparquet";
import { getMaxDefinitionLevel, getMaxRepetitionLevel } from "./internals.ts";
import type { ParquetKernel } from "./kernel.ts";
import { LENGTH_BYTES, type PackedPage, unpack, unpackDataPage } from "./pages.ts";
import type { Encoded } from "./values.ts";

const MAX_WIDTH = 32;
/** By the kernel's result, from -1 down. */
const FAULTS = [
  "a run is longer than its page",
  "a page ends early",
  "a row points past its column's dictionary or levels",
];
/** Both flags, as a plain page holds them. */
const FLAGS: Encoded = { bytes: Uint8Array.of(0b10), count: 2, encoding: "PLAIN", use: "values" };

/** The pages of a column that has no columns inside it, in one row group. */
export interface Leaf {
  readonly pages: readonly PackedPage[];
  /** From the schema's root to the column. */
  readonly schemaPath: SchemaTree[];
}

/** Its arrays lie in the kernel's memory, and are valid until the next page is decoded. */
export interface DecodedPage<Values> {
  /** A page's own, or a dictionary. */
  readonly values: Values;
  /** How many values the page stores, and each one's place in a dictionary. */
  readonly stored: number;
  readonly places?: Int32Array;
  /** Each is empty where the column has none. */
  readonly repetitionLevels: Int32Array;
  readonly definitionLevels: Int32Array;
}

/** Fills `into` with numbers of `width` bits, each at most `highest`. Returns how many are that. */
function decodeRuns(runs: Uint8Array, width: number, highest: number, into: Int32Array, kernel: ParquetKernel): number {
  if (!(width <= MAX_WIDTH)) throw new Error("a page's values have no width");
  const found = kernel.functions.decodeRuns(runs.byteOffset, runs.length, width, into.length, highest, into.byteOffset);
  if (found < 0) throw new Error(FAULTS[-1 - found]);
  return found;
}

/** Fills `levels`, unless the column has none, and returns how many are `highest`. */
function decodeLevels(runs: Uint8Array, highest: number, levels: Int32Array, kernel: ParquetKernel): number {
  return highest > 0 ? decodeRuns(runs, 32 - Math.clz32(highest), highest, levels, kernel) : 0;
}

/** Each of `count` values' place in a dictionary, or among `FLAGS`. */
function decodePlaces({ bytes, count, encoding }: Encoded, dictionarySize: number, kernel: ParquetKernel): Int32Array {
  const places = kernel.room("places", Int32Array, count);
  if (encoding === "RLE") decodeRuns(bytes.subarray(LENGTH_BYTES), 1, 1, places, kernel);
  else if (dictionarySize === 0) throw new Error("a column lacks its dictionary");
  else if (bytes[0] === 0) places.fill(0);
  else decodeRuns(bytes.subarray(1), bytes[0], dictionarySize - 1, places, kernel);
  return places;
}

/** A dictionary's values stay apart from the rows, so each is decoded once. */
export function decodePages<Values>(
  { pages, schemaPath }: Leaf,
  kernel: ParquetKernel,
  decodeValues: (encoded: Encoded, schemaPath: SchemaTree[], kernel: ParquetKernel) => Values,
  visit: (page: DecodedPage<Values>) => void,
): void {
  const highest = { repetition: getMaxRepetitionLevel(schemaPath), definition: getMaxDefinitionLevel(schemaPath) };
  let dictionary: Values | undefined;
  let dictionarySize = 0;
  for (const packed of pages) {
    const { count, encoding } = packed;
    if (packed.kind === "dictionary") {
      dictionary = decodeValues(
        { bytes: unpack(packed, 0, kernel), count, encoding, use: "dictionary" },
        schemaPath,
        kernel,
      );
      dictionarySize = count;
      continue;
    }
    const { repetitionRuns, definitionRuns, values: bytes } = unpackDataPage(packed, highest, kernel);
    const repetitionLevels = kernel.room("repetitions", Int32Array, highest.repetition > 0 ? count : 0);
    const definitionLevels = kernel.room("definitions", Int32Array, highest.definition > 0 ? count : 0);
    decodeLevels(repetitionRuns, highest.repetition, repetitionLevels, kernel);
    const present = decodeLevels(definitionRuns, highest.definition, definitionLevels, kernel);
    const stored = highest.definition > 0 ? present : count;
    // A page of missing values needs no dictionary, whatever its encoding.
    const encoded: Encoded = { bytes, count: stored, encoding: stored > 0 ? encoding : "PLAIN", use: "values" };
    const ofFlags = encoded.encoding === "RLE";
    if (ofFlags && schemaPath.at(-1)?.element.type !== "BOOLEAN")
      throw new Error("a page has runs of something other than flags");
    const ofDictionary = encoded.encoding.endsWith("_DICTIONARY");
    const places = ofFlags || ofDictionary ? decodePlaces(encoded, dictionarySize, kernel) : undefined;
    const values = ofDictionary ? (dictionary as Values) : decodeValues(ofFlags ? FLAGS : encoded, schemaPath, kernel);
    visit({ values, stored, places, repetitionLevels, definitionLevels });
  }
}
