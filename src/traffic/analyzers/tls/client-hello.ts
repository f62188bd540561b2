import { lowerCased } from "../../../input/messages/message.ts";
import { textOf, uint16 } from "../bytes.ts";

export const CLIENT_HELLO = 1;
/** The type, the length, the version and the random bytes. */
const FIXED_BYTES = 38;
const SERVER_NAME = 0;
const LONGEST_NAME = 255;

export enum Unread {
  incomplete,
  malformed,
}

/** The server's name in a ClientHello, as soon as enough of the message is there. Empty if it names none. */
export function serverNameIn(bytes: Uint8Array, start: number, available: number): string | Unread {
  if (available - start < 4) return Unread.incomplete;
  if (bytes[start] !== CLIENT_HELLO) return Unread.malformed;
  const whole = start + 4 + ((bytes[start + 1] << 16) | uint16(bytes, start + 2));
  const end = Math.min(whole, available);
  const short = whole <= available ? Unread.malformed : Unread.incomplete;
  // The session's id, the cipher suites and the compression methods.
  let at = start + FIXED_BYTES;
  if (at + 1 > end) return short;
  at += 1 + bytes[at];
  if (at + 2 > end) return short;
  at += 2 + uint16(bytes, at);
  if (at + 1 > end) return short;
  at += 1 + bytes[at];
  if (at === whole) return "";
  for (at += 2; at + 4 <= end; at += 4 + uint16(bytes, at + 2)) {
    if (uint16(bytes, at) !== SERVER_NAME) continue;
    if (uint16(bytes, at + 2) === 0) return "";
    if (at + 9 > end) return short;
    const length = uint16(bytes, at + 7);
    return at + 9 + length > end ? short : lowerCased(textOf(bytes, at + 9, at + 9 + Math.min(length, LONGEST_NAME)));
  }
  return at === whole ? "" : short;
}
