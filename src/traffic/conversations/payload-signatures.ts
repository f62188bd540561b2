import type { Packet } from "../../input/packets/packet.ts";
import { Count } from "../windows/activity.ts";

/** Enough for an HTTP status code. No more of a payload is read here. */
const SIGNATURE_BYTES = 12;
const TLS_HANDSHAKE = 0x1603;
const TLS_CHANGE_CIPHER = 0x1403;

const word = (text: string): number => Buffer.from(text, "latin1").readInt32BE();
const signatures = (count: number, texts: string[]): [number, number][] => texts.map((text) => [word(text), count]);

const REQUEST_SIGNATURES = new Map([
  ...signatures(Count.httpRequests, ["GET ", "POST", "HEAD", "PUT ", "OPTI"]),
  ...signatures(Count.loginMessages, ["SSH-", "USER", "PASS", "AUTH"]),
]);
// FTP, SMTP and POP3 refusing a login.
const REFUSALS = new Set(["530 ", "535 ", "-ERR"].map(word));
const HTTP = word("HTTP");
const UNAUTHORIZED = word(" 401");
const SWITCHING = word(" 101");

/** The top three bits of a word that starts with a capital letter, and with a digit or a hyphen. They spare most look-ups. */
const LEADS_WITH = { capital: 2, digit: 1 };

export const NO_SIGNATURE = -1;
export const SIGNATURES = [Count.httpRequests, Count.tlsHandshakes, Count.loginMessages, Count.loginRefusals];

function wordAt({ bytes, payloadOffset }: Packet, offset: number): number {
  const at = payloadOffset + offset;
  return (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3];
}

/** Whether the snap length left too little of the payload to look for signatures. */
export function hidesSignatures(packet: Packet): boolean {
  return packet.payloadCaptured < SIGNATURE_BYTES && packet.payloadCaptured < packet.payloadLength;
}

/** Key exchange looks alike in all traffic, so it says nothing about what is being asked. */
export function isKeyExchange(packet: Packet): boolean {
  const record = packet.payloadCaptured < 4 ? 0 : wordAt(packet, 0) >>> 16;
  return record === TLS_HANDSHAKE || record === TLS_CHANGE_CIPHER;
}

/** The count that an initiator's TCP payload adds to, judged by its first bytes whatever the port. */
export function requestSignature(packet: Packet): number {
  if (packet.payloadCaptured < 4) return NO_SIGNATURE;
  const first = wordAt(packet, 0);
  if (first >>> 16 === TLS_HANDSHAKE) return Count.tlsHandshakes;
  return first >>> 29 === LEADS_WITH.capital ? (REQUEST_SIGNATURES.get(first) ?? NO_SIGNATURE) : NO_SIGNATURE;
}

export function refusesLogin(packet: Packet): boolean {
  if (packet.payloadCaptured < 4) return false;
  const first = wordAt(packet, 0);
  if (first === HTTP) return packet.payloadCaptured >= SIGNATURE_BYTES && wordAt(packet, 8) === UNAUTHORIZED;
  return first >>> 29 === LEADS_WITH.digit && REFUSALS.has(first);
}

export function switchesProtocols(packet: Packet): boolean {
  return packet.payloadCaptured >= SIGNATURE_BYTES && wordAt(packet, 8) === SWITCHING && wordAt(packet, 0) === HTTP;
}
