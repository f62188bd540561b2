import { deflateRawSync, inflateRawSync } from "node:zlib";
import * as v from "valibot";

/** The first byte of every message. It rises with any change that an earlier release could misread. */
export const MESSAGE_VERSION = 2;
/** Of the layout and the blocks, which the server keeps from one release to the next. */
export const STORED_VERSION = 1;
const MOST_MESSAGE_BYTES = 1 << 24;
const LENGTH_BYTES = 4;

/** A message that is damaged, of another version or over a limit. */
export class RefusedMessage extends Error {
  override name = "RefusedMessage";
}

/** Whatever goes wrong in `read` is the fault of the bytes that it reads. */
export function refusing<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new RefusedMessage((error as Error).message.slice(0, 200), { cause: error });
  }
}

export function parseJson<Value>(schema: v.GenericSchema<unknown, Value>, bytes: Uint8Array): Value {
  return refusing(() => v.parse(schema, JSON.parse(new TextDecoder().decode(bytes)), { abortEarly: true }));
}

/** The version, then, deflated, a JSON header and any binary parts, each after its length. */
export function pack(header: unknown, parts: readonly Uint8Array[] = []): Uint8Array {
  const framed = [Buffer.from(JSON.stringify(header)), ...parts].flatMap((part) => {
    const length = Buffer.alloc(LENGTH_BYTES);
    length.writeUInt32LE(part.length);
    return [length, part];
  });
  return Buffer.concat([Buffer.of(MESSAGE_VERSION), deflateRawSync(Buffer.concat(framed), { level: 1 })]);
}

const MOST_PARTS = 1 << 20;

export function unpack<Header>(
  schema: v.GenericSchema<unknown, Header>,
  message: Uint8Array,
  mostBytes = MOST_MESSAGE_BYTES,
): { header: Header; parts: Uint8Array[] } {
  if (message[0] !== MESSAGE_VERSION) {
    throw new RefusedMessage(`its version is ${message[0]}, not ${MESSAGE_VERSION}; run one release on every machine`);
  }
  return refusing(() => {
    const body = inflateRawSync(message.subarray(1), { maxOutputLength: mostBytes });
    const parts: Uint8Array[] = [];
    for (let at = 0; at < body.length; ) {
      const start = at + LENGTH_BYTES;
      at = start + body.readUInt32LE(at);
      if (at > body.length || parts.push(body.subarray(start, at)) > MOST_PARTS)
        throw new Error("its parts do not fit");
    }
    return { header: parseJson(schema, parts[0]), parts: parts.slice(1) };
  });
}
