const MOST_ROUNDS = 4;
const PERCENT = /%(?:u([\da-f]{4})|([\da-f]{2}))/gi;
const BACKSLASH = /\\(?:x([\da-f]{2})|u([\da-f]{4})|u\{([\da-f]{1,8})\}|([01][0-7]{2}))/gi;
const ENTITY = /&(?:#x([\da-f]{1,8});?|#(\d{1,10});?|([a-z]{2,8});)/gi;
const NAMED = new Map(
  Object.entries({
    ...{ lt: "<", gt: ">", quot: '"', apos: "'", amp: "&", colon: ":", semi: ";", equals: "=", grave: "`" },
    ...{ lpar: "(", rpar: ")", sol: "/", bsol: "\\", period: ".", tab: "\t", newline: "\n", nbsp: " " },
  }),
);
/** UTF-8 that spells an ASCII character in two or three bytes, and the full-width forms of ASCII. */
const OVERLONG = /[\xc0\xc1][^\xc0-\xff]|\xe0[\x80\x81][\x80-\xbf]|\xef[\xbc\xbd][\x80-\xbf]/g;
const UTF_7 = /\+(A[A-Za-z\d+/]{2,200})-/g;
const BASE_64 = /^[A-Za-z\d+/_-]{11,}={0,2}$/;
const HEX = /^(?:0x)?((?:[2-7][\da-f]){8,})$/i;
const FULL_WIDTH = 0xfee0;
/** Stands for any character beyond one byte. */
const WIDE = "\xff";

function characterOf(code: number): string {
  const narrow =
    code > 0xff00 && code < 0xff5f ? code - FULL_WIDTH : code === 0x2215 ? 0x2f : code === 0x2216 ? 0x5c : code;
  return narrow < 256 ? String.fromCharCode(narrow) : WIDE;
}

const fromHex = (digits: string): string => characterOf(Number.parseInt(digits, 16));

function shortened(bytes: string): string {
  const last = (back: number): number => bytes.charCodeAt(bytes.length - back);
  if (bytes[0] === "\xef") return characterOf(0xf000 | ((last(2) & 63) << 6) | (last(1) & 63));
  return characterOf(((last(2) & 1) << 6) | (last(1) & 63));
}

export function decodePercents(text: string): string {
  return text.includes("%") ? text.replace(PERCENT, (_, wide, narrow) => fromHex(wide ?? narrow)) : text;
}

function decodeOnce(text: string): string {
  let plain = decodePercents(text);
  if (plain.includes("\\"))
    plain = plain.replace(BACKSLASH, (_, byte, wide, braced, octal) =>
      octal ? characterOf(Number.parseInt(octal, 8)) : fromHex(byte ?? wide ?? braced),
    );
  if (plain.includes("&"))
    plain = plain.replace(ENTITY, (whole, hex, decimal, name) =>
      name ? (NAMED.get(name.toLowerCase()) ?? whole) : hex ? fromHex(hex) : characterOf(Number(decimal)),
    );
  if (plain.includes("+AD"))
    plain = plain.replace(UTF_7, (_, digits) => Buffer.from(digits, "base64").toString("latin1").replaceAll("\0", ""));
  return plain.replace(OVERLONG, shortened);
}

/** Undoes percent signs, backslashes, HTML's entities, UTF-7 and overlong UTF-8, also one within another. */
export function decode(text: string): string {
  let plain = text;
  for (let round = 0, before = ""; round < MOST_ROUNDS && plain !== before; round++) {
    before = plain;
    plain = decodeOnce(plain);
  }
  return plain;
}

/** The text that a whole value spells in Base64 or hexadecimal, if it spells any. */
export function unwrap(value: string): string | undefined {
  if (!BASE_64.test(value)) return undefined;
  const hex = HEX.exec(value)?.[1];
  const text = (hex ? Buffer.from(hex, "hex") : Buffer.from(value, "base64")).toString("latin1");
  return /^[\t-\r -~]+$/.test(text) ? text : undefined;
}
