import { crc32 } from "node:zlib";
import { InputError } from "../core/errors.ts";
import type { Stored, StoredArray } from "./predictor.ts";

/** The layout is described in docs/model-file.md. */
const MODEL_MAGIC = Buffer.from("\x89WEIR\r\n\x1a", "latin1");
const NEWEST_VERSION = 2;
const [VERSION_AT, CHECKSUM_AT, JSON_BYTES_AT, ARRAY_BYTES_AT, JSON_AT] = [8, 12, 16, 20, 24];
const ALIGNMENT = 8;
const MAX_BYTES = 2 ** 31 - 1;
const ARRAY_TYPES = {
  u8: Uint8Array,
  u16: Uint16Array,
  i32: Int32Array,
  u32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
};

const aligned = (bytes: number): number => Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;

export function startsLikeModel(bytes: Uint8Array): boolean {
  return MODEL_MAGIC.equals(bytes.subarray(0, MODEL_MAGIC.length));
}

/** JSON followed by the typed arrays that it refers to. Equal values give equal bytes. */
export function pack(value: Stored, version = 1): Uint8Array {
  const arrays: { offset: number; array: StoredArray }[] = [];
  let arrayBytes = 0;
  // `this[key]` is the value before any toJSON, which would turn a Buffer into a list of numbers.
  const json = JSON.stringify(value, function (this: Record<string, unknown>, key, item) {
    if (typeof item === "number" && !Number.isFinite(item)) return { $number: `${item}` };
    if (!ArrayBuffer.isView(this[key])) return item;
    const array = this[key] as StoredArray;
    const type = Object.entries(ARRAY_TYPES).find(([, Type]) => array instanceof Type)?.[0];
    if (!type) throw new TypeError(`a model file cannot hold a ${array.constructor.name}`);
    const offset = arrayBytes;
    arrays.push({ offset, array });
    arrayBytes += aligned(array.byteLength);
    return { $array: type, offset, length: array.length };
  });
  const jsonBytes = Buffer.byteLength(json);
  const arraysAt = aligned(JSON_AT + jsonBytes);
  if (arraysAt + arrayBytes > MAX_BYTES) throw new InputError("the model is over 2 GiB; train a smaller one");
  const bytes = Buffer.alloc(arraysAt + arrayBytes);
  MODEL_MAGIC.copy(bytes);
  bytes.writeUInt32LE(version, VERSION_AT);
  bytes.writeUInt32LE(jsonBytes, JSON_BYTES_AT);
  bytes.writeUInt32LE(arrayBytes, ARRAY_BYTES_AT);
  bytes.write(json, JSON_AT);
  for (const { offset, array } of arrays) {
    bytes.set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), arraysAt + offset);
  }
  bytes.writeUInt32LE(crc32(bytes.subarray(JSON_BYTES_AT)), CHECKSUM_AT);
  return bytes;
}

function arrayAt(area: Uint8Array, { $array, offset, length }: Record<string, unknown>): StoredArray {
  const Type = Object.entries(ARRAY_TYPES).find(([name]) => name === $array)?.[1];
  const isCount = (value: unknown): value is number => Number.isInteger(value) && (value as number) >= 0;
  if (!Type || !isCount(offset) || !isCount(length) || offset % ALIGNMENT !== 0) {
    throw new InputError("it describes an array wrongly");
  }
  if (offset + length * Type.BYTES_PER_ELEMENT > area.length) throw new InputError("an array runs past its end");
  return new Type(area.buffer as ArrayBuffer, area.byteOffset + offset, length);
}

/** The size of the whole file, from its first bytes. Errors here and below are clauses that begin with "it". */
export function statedBytes(head: Uint8Array): number {
  if (!startsLikeModel(head)) throw new InputError("it is not a Weir model; `weir train` writes one");
  if (head.length < JSON_AT) throw new InputError("it is cut short; copy it again");
  const header = Buffer.from(head.subarray(0, JSON_AT));
  const version = header.readUInt32LE(VERSION_AT);
  if (version < 1 || version > NEWEST_VERSION) {
    throw new InputError(`it has format version ${version} and this Weir reads up to ${NEWEST_VERSION}; update Weir`);
  }
  const bytes = aligned(JSON_AT + header.readUInt32LE(JSON_BYTES_AT)) + header.readUInt32LE(ARRAY_BYTES_AT);
  if (bytes > MAX_BYTES) throw new InputError("it claims to be over 2 GiB, which no model is; copy it again");
  return bytes;
}

/** The reverse of `pack`. The arrays are views of `input`. */
export function unpack(input: Uint8Array): unknown {
  const expected = statedBytes(input);
  const source = input.byteOffset % ALIGNMENT === 0 ? input : new Uint8Array(input);
  const bytes = Buffer.from(source.buffer, source.byteOffset, source.length);
  const jsonEnd = JSON_AT + bytes.readUInt32LE(JSON_BYTES_AT);
  if (bytes.length !== expected) {
    throw new InputError(`it has ${bytes.length} bytes where it should have ${expected}; copy it again`);
  }
  if (crc32(bytes.subarray(JSON_BYTES_AT)) !== bytes.readUInt32LE(CHECKSUM_AT)) {
    throw new InputError("it is damaged (its checksum is wrong); copy it again");
  }
  const area = bytes.subarray(aligned(jsonEnd));
  let claimed = 0;
  return JSON.parse(bytes.toString("utf8", JSON_AT, jsonEnd), (_, item) => {
    if (typeof item?.$number === "string") return Number(item.$number);
    if (item?.$array === undefined) return item;
    const array = arrayAt(area, item);
    // Many references to one stretch would let a small file ask for a great deal of work.
    claimed += array.byteLength;
    if (claimed > area.length) throw new InputError("its arrays overlap");
    return array;
  });
}
