import { Claim } from "../analyzer.ts";
import { beginsWith, COLON, find, int32, LINE_FEED, LOWER, RETURN, SPACE, TAB, textOf } from "../bytes.ts";

const LONGEST_METHOD = 24;
const [HYPHEN, SLASH] = [0x2d, 0x2f];
const DELETE = 0x7f;
const COMMON_METHODS = ["GET", "POST", "HEAD", "PUT", "OPTIONS", "CONNECT", "DELETE", "PATCH", "TRACE", "PROPFIND"];
/** By their first four bytes. */
const METHODS = new Map(COMMON_METHODS.map((method) => [Buffer.from(`${method} `).readInt32BE(), method]));

export const isBlank = (byte: number): boolean => byte === SPACE || byte === TAB;

export function skipBlanks(bytes: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end && isBlank(bytes[at])) at++;
  return at;
}

export function trimBlanks(bytes: Uint8Array, start: number, end: number): number {
  let at = end;
  while (at > start && (isBlank(bytes[at - 1]) || bytes[at - 1] === RETURN)) at--;
  return at;
}

export function methodEnd(bytes: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end && at - start < LONGEST_METHOD && bytes[at] > SPACE && bytes[at] < DELETE) at++;
  return at;
}

function commonMethod(bytes: Uint8Array, at: number, end: number): string | undefined {
  const method = METHODS.get(int32(bytes, at));
  if (method?.length !== end - at) return undefined;
  for (let place = 4; place < method.length; place++)
    if (bytes[at + place] !== method.charCodeAt(place)) return undefined;
  return method;
}

export function methodText(bytes: Uint8Array, at: number, end: number): string {
  return commonMethod(bytes, at, end) ?? textOf(bytes, at, end);
}

/** Where the line's last word begins if that is HTTP's version, or else the line's end. */
export function versionAt(bytes: Uint8Array, start: number, lineEnd: number): number {
  const end = trimBlanks(bytes, start, lineEnd);
  let at = end;
  while (at > start && end - at < LONGEST_METHOD && !isBlank(bytes[at - 1])) at--;
  return isBlank(bytes[at - 1]) && beginsWith(bytes, at, end, "http/") ? at : lineEnd;
}

function isWord(bytes: Uint8Array, at: number, end: number): boolean {
  for (let place = at; place < end; place++) {
    if (((bytes[place] | LOWER) - 97) >>> 0 >= 26 && bytes[place] !== HYPHEN) return false;
  }
  return true;
}

/** A request begins with a common method and a path or URL, or with any line that ends in HTTP's version. */
export function claimRequest(bytes: Uint8Array, at: number, end: number): Claim {
  const wordEnd = methodEnd(bytes, at, end);
  if (wordEnd < end && !isBlank(bytes[wordEnd])) return Claim.no;
  const target = skipBlanks(bytes, wordEnd, end);
  if (
    target < end &&
    commonMethod(bytes, at, wordEnd) &&
    (bytes[target] === SLASH || beginsWith(bytes, target, end, "http"))
  ) {
    return Claim.client;
  }
  const lineEnd = find(bytes, target, end, LINE_FEED);
  if (lineEnd === end) return isWord(bytes, at, wordEnd) ? Claim.maybe : Claim.no;
  if (versionAt(bytes, target, lineEnd) === lineEnd || bytes[wordEnd - 1] === COLON) return Claim.no;
  return beginsWith(bytes, at, end, "pri * http/2") ? Claim.opaque : Claim.client;
}
