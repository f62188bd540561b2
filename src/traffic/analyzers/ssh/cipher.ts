import type { Cursor } from "../cursor.ts";

/** What the negotiated algorithms do to a packet's size. */
export interface Cipher {
  readonly block: number;
  /** The bytes of the MAC or the authentication tag. */
  readonly tag: number;
  /** The length field is left out of the padded blocks. */
  readonly padsWithoutLength: boolean;
  /** The length field is not encrypted, so packets can be told apart however they are sent. */
  readonly showsLength: boolean;
  /** Compression starts at once. OpenSSH's kind waits for the login to succeed, and so does not matter. */
  readonly compresses: boolean;
}

/** One side's lists of algorithms for what the server sends. No program in use lists others for the client. */
export interface Offer {
  readonly ciphers: string;
  readonly macs: string;
  readonly compressions: string;
}

export const LENGTH_BYTES = 4;
const COOKIE_BYTES = 16;
const LEAST_PADDING = 4;
const AEAD_TAG = 16;
/** The first match counts. */
const TAGS: readonly (readonly [RegExp, number])[] = [
  [/-96/, 12],
  [/umac-64/, 8],
  [/umac-128|md5/, 16],
  [/sha1|ripemd160/, 20],
  [/256|sm3/, 32],
  [/512/, 64],
];
const SMALL_BLOCK = /^(?:chacha20|3des|blowfish|cast128|arcfour|idea|des|none)/;

/** Takes a KEXINIT message after its type. Undefined if it is cut short. */
export function readOffer(message: Cursor): Offer | undefined {
  message.skip(COOKIE_BYTES);
  const lists = Array.from({ length: 8 }, () => message.text(message.number(4)));
  return message.left < 0 ? undefined : { ciphers: lists[3], macs: lists[5], compressions: lists[7] };
}

function agree(client: string, server: string): string {
  const known = new Set(server.split(","));
  return client.split(",").find((name) => known.has(name)) ?? "";
}

export function negotiate(client: Offer, server: Offer): Cipher | undefined {
  const [cipher, mac] = [agree(client.ciphers, server.ciphers), agree(client.macs, server.macs)];
  const [isChacha, isGcm] = [cipher.startsWith("chacha20-poly1305"), /gcm/i.test(cipher)];
  const tag = isChacha || isGcm ? AEAD_TAG : TAGS.find(([pattern]) => pattern.test(mac))?.[1];
  if (cipher === "" || tag === undefined) return undefined;
  const showsLength = !isChacha && (isGcm || mac.includes("-etm"));
  const compresses = agree(client.compressions, server.compressions) === "zlib";
  return {
    block: SMALL_BLOCK.test(cipher) ? 8 : 16,
    tag,
    padsWithoutLength: isChacha || showsLength,
    showsLength,
    compresses,
  };
}

/** The size on the wire of a message with the least padding. */
export function packetSize({ block, tag, padsWithoutLength }: Cipher, messageBytes: number): number {
  const outside = padsWithoutLength ? LENGTH_BYTES : 0;
  return outside + block * Math.ceil((LENGTH_BYTES - outside + 1 + messageBytes + LEAST_PADDING) / block) + tag;
}
