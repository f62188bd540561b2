import { createContext, runInContext } from "node:vm";
import type { DecodedArray, Encoding, SchemaElement, SchemaTree } from "hyparquet";
import { type Cell, cellOf } from "../cells.ts";
import { decodeTexts, type Texts } from "../texts.ts";
import { type ColumnDecoder, convert, DEFAULT_PARSERS, readDataPage } from "./internals.ts";
import type { ParquetKernel } from "./kernel.ts";

/** The values that a page stores, still encoded. */
export interface Encoded {
  readonly bytes: Uint8Array;
  readonly count: number;
  readonly encoding: Encoding;
  /** A dictionary must outlast the pages that follow it. */
  readonly use: "dictionary" | "values";
}

/** Numbers lie in the kernel's memory. */
export type FlatValues = Float64Array | Texts | readonly Cell[];

/** A usual page takes milliseconds. */
const DELTA_PAGE_MS = 10_000;
const NUMBER_BYTES: Record<string, number | undefined> = { INT32: 4, INT64: 8, FLOAT: 4, DOUBLE: 8 };
const TICKS_PER_MILLISECOND = { MILLIS: 1, MICROS: 1e3, NANOS: 1e6 };

let timed: object | undefined;

/** Damaged block sizes can send the library back over a delta-encoded page for ever, and only a script can be stopped. */
function withDeadline(decode: () => DecodedArray): DecodedArray {
  timed ??= createContext();
  return runInContext("decode()", Object.assign(timed, { decode }), { timeout: DELTA_PAGE_MS });
}

/** Any type in any encoding, by the library. `schemaPath` leads from the root to the column. */
export function decodeAny({ bytes, count, encoding }: Encoded, schemaPath: SchemaTree[]): DecodedArray {
  const { element } = schemaPath[schemaPath.length - 1];
  const decoder = { type: element.type, element, schemaPath, parsers: DEFAULT_PARSERS } as ColumnDecoder;
  const header = {
    num_values: count,
    encoding,
    definition_level_encoding: "RLE",
    repetition_level_encoding: "RLE",
  } as const;
  // With no path, the library looks for no levels before the values. It returns views of the bytes, so it gets a copy.
  const decode = () => readDataPage(bytes.slice(), header, { ...decoder, schemaPath: [] }).dataPage;
  return convert(encoding.startsWith("DELTA") ? withDeadline(decode) : decode(), decoder);
}

function isText({ type, converted_type: converted = "UTF8", logical_type: logical }: SchemaElement): boolean {
  return type === "BYTE_ARRAY" && converted === "UTF8" && (!logical || logical.type === "STRING");
}

/** Whether the stored number is the value, as it is not for dates, decimals or unsigned integers. */
function isBareNumber({ converted_type: converted, logical_type: logical }: SchemaElement): boolean {
  return (!converted || converted.startsWith("INT_")) && (!logical || (logical.type === "INTEGER" && logical.isSigned));
}

function plainTexts({ bytes, count }: Encoded, kernel: ParquetKernel): Texts {
  const packed = kernel.room("values", Uint8Array, bytes.length).byteOffset;
  const bounds = kernel.room("bounds", Int32Array, count + 1);
  if (!kernel.functions.packTexts(bytes.byteOffset, bytes.length, count, packed, bounds.byteOffset))
    throw new Error("a page ends early");
  return decodeTexts(Buffer.from(kernel.buffer, packed, bounds[count]), bounds);
}

/** The usual types, by the kernel. Undefined for the others. */
function decodePlain(encoded: Encoded, element: SchemaElement, kernel: ParquetKernel): FlatValues | undefined {
  if (isText(element)) return plainTexts(encoded, kernel);
  const { bytes, count, use } = encoded;
  const { type = "", logical_type: logical } = element;
  const size = NUMBER_BYTES[type];
  const ticks = type === "INT64" && logical?.type === "TIMESTAMP" && TICKS_PER_MILLISECOND[logical.unit];
  if (!size || !(ticks || isBareNumber(element))) return undefined;
  if (count * size > bytes.length) throw new Error("a page ends early");
  const numbers = kernel.room(use, Float64Array, count);
  const { widenTimes, widenIntegers, widenFloats } = kernel.functions;
  const widen = ticks ? widenTimes : type.startsWith("INT") ? widenIntegers : widenFloats;
  widen(bytes.byteOffset, count, ticks || size, numbers.byteOffset);
  return numbers;
}

export function decodeFlatValues(encoded: Encoded, schemaPath: SchemaTree[], kernel: ParquetKernel): FlatValues {
  const plain = encoded.encoding === "PLAIN" && decodePlain(encoded, schemaPath[1].element, kernel);
  if (plain) return plain;
  const values = decodeAny(encoded, schemaPath);
  if (values.length !== encoded.count) throw new Error("a page ends early");
  if (Array.isArray(values) || values instanceof BigUint64Array) return Array.from(values, cellOf);
  const numbers = kernel.room(encoded.use, Float64Array, values.length);
  if (values instanceof BigInt64Array) {
    new BigInt64Array(kernel.buffer, numbers.byteOffset, values.length).set(values);
    kernel.functions.widenIntegers(numbers.byteOffset, values.length, values.BYTES_PER_ELEMENT, numbers.byteOffset);
  } else numbers.set(values);
  return numbers;
}
