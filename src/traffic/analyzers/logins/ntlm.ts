import { Cursor } from "../cursor.ts";

const AUTHENTICATE = Buffer.from("NTLMSSP\0\x03\0\0\0", "latin1");
const USER_FIELD = 36;
const FLAGS = 60;
const UNICODE = 1;

/** UTF-16 as the bytes of UTF-8, one character for each, like all text in messages. */
export function fromUtf16(text: string): string {
  return Buffer.from(Buffer.from(text, "latin1").toString("utf16le")).toString("latin1");
}

/** The user in NTLM's last message, however it is wrapped. Undefined if the bytes hold none; empty if it is anonymous. */
export function ntlmUser(bytes: Uint8Array, at: number, end: number): string | undefined {
  const found = Buffer.from(bytes.buffer, bytes.byteOffset + at, Math.max(0, end - at)).indexOf(AUTHENTICATE);
  if (found < 0) return undefined;
  const field = (offset: number): Cursor => new Cursor(bytes, at + found + offset, end);
  const [length, offset] = [field(USER_FIELD).littleEndian(2), field(USER_FIELD + 4).littleEndian(4)];
  const user = field(offset).text(length);
  return field(FLAGS).byte() & UNICODE ? fromUtf16(user) : user;
}
