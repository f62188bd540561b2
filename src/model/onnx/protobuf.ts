import protobuf from "protobufjs/minimal.js";

/** A field of a protocol-buffer message, already encoded. A message is its fields joined. */
export type Field = Uint8Array;

const VARINT = 0;
const DELIMITED = 2;
const FIXED_32 = 5;

const tagged = (field: number, wireType: number) => protobuf.Writer.create().uint32((field << 3) | wireType);

export function integerField(field: number, value: number): Field {
  return tagged(field, VARINT).int64(value).finish();
}

export function floatField(field: number, value: number): Field {
  return tagged(field, FIXED_32).float(value).finish();
}

function bytesField(field: number, bytes: Uint8Array): Field {
  return tagged(field, DELIMITED).bytes(bytes).finish();
}

export function messageField(field: number, ...fields: (Field | Field[])[]): Field {
  return bytesField(field, Buffer.concat(fields.flat()));
}

/** One text, or a repeated field of them. */
export function textField(field: number, texts: string | readonly string[]): Field {
  const writer = protobuf.Writer.create();
  for (const text of typeof texts === "string" ? [texts] : texts) writer.uint32((field << 3) | DELIMITED).string(text);
  return writer.finish();
}

export function integersField(field: number, values: Int32Array): Field {
  const writer = tagged(field, DELIMITED).fork();
  for (let at = 0; at < values.length; at++) writer.int32(values[at]);
  return writer.ldelim().finish();
}

export function arrayField(field: number, values: Float32Array | BigInt64Array): Field {
  return bytesField(field, new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
}
