const [POINT, COLON, PERCENT, ZERO] = Buffer.from(".:%0");
const GROUPS = 8;
const HEX_DIGITS = Int8Array.from({ length: 256 }, (_, code) =>
  "0123456789abcdef".indexOf(String.fromCharCode(code).toLowerCase()),
);
const groups = new Uint16Array(GROUPS);

/** Fills two groups from `first` on. */
function readDotted(text: Uint8Array, start: number, end: number, first: number): boolean {
  let address = 0;
  let part = -1;
  let points = 0;
  for (let at = start; at < end; at++) {
    const digit = text[at] - ZERO;
    if (digit >= 0 && digit <= 9) part = part < 0 ? digit : 10 * part + digit;
    else if (text[at] !== POINT || part < 0) return false;
    else {
      address = (address << 8) | part;
      part = -1;
      points++;
    }
    if (part > 255) return false;
  }
  groups[first] = address >>> 8;
  groups[first + 1] = (address << 8) | part;
  return points === 3 && part >= 0;
}

/** Puts in the zeros that `::` stands for, if it stood before group `gap`. */
function widenGap(gap: number, count: number): boolean {
  if (gap < 0) return count === GROUPS;
  const zeros = GROUPS - count;
  for (let group = GROUPS - 1; group >= gap; group--) groups[group] = group - zeros < gap ? 0 : groups[group - zeros];
  return zeros > 0;
}

function readIpv6(text: Uint8Array, start: number, end: number): boolean {
  let count = 0;
  let gap = -1;
  let at = start;
  if (text[at] === COLON && text[++at] !== COLON) return false;
  while (at < end) {
    const from = at;
    let group = 0;
    while (at < end && HEX_DIGITS[text[at]] >= 0) group = (group << 4) | HEX_DIGITS[text[at++]];
    if (at < end && text[at] === POINT) {
      return count <= GROUPS - 2 && readDotted(text, from, end, count) && widenGap(gap, count + 2);
    }
    if (at > from) {
      if (at - from > 4 || count === GROUPS || at === end - 1) return false;
      groups[count++] = group;
    } else if (gap < 0) gap = count;
    else return false;
    if (at < end && text[at++] !== COLON) return false;
  }
  return widenGap(gap, count);
}

/** Where an address ends and its zone, such as `%eth0`, starts. */
function zoneAt(text: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end && text[at] !== PERCENT) at++;
  return at;
}

/**
 * Reads IPv4 or IPv6 from a stretch of ASCII into the four words at `to`; false if it is neither. Flow logs have
 * millions, so it allocates nothing.
 */
export function readAddress(text: Uint8Array, start: number, end: number, words: Int32Array, to: number): boolean {
  if (readDotted(text, start, end, GROUPS - 2)) {
    groups[0] = groups[1] = groups[2] = groups[3] = groups[4] = 0;
    groups[5] = 0xffff;
  } else if (!readIpv6(text, start, zoneAt(text, start, end))) return false;
  for (let group = 0; group < GROUPS; group += 2) words[to + (group >> 1)] = (groups[group] << 16) | groups[group + 1];
  return true;
}

/** Above the longest address with a zone. */
const addressBytes = new Uint8Array(128);

export function readAddressText(text: string, words: Int32Array, to: number): boolean {
  // For so few characters, a loop is several times as fast as a call into Node.
  const length = Math.min(text.length, addressBytes.length);
  for (let at = 0; at < length; at++) addressBytes[at] = Math.min(text.charCodeAt(at), 255);
  return readAddress(addressBytes, 0, length, words, to);
}
