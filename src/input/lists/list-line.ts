import { domainToASCII } from "node:url";
import { ADDRESS_WORDS, isIpv4, Network, parseAddress } from "../../core/address.ts";

/** A range, or a domain in lower-case ASCII. */
export type Entry = Network | string;

const COMMENT = /^(?:[#;!]|\/\/)/;
const TRAILING_COMMENT = /\s[#;].*|(?<=\d)#.*/;
const SEPARATORS = /[\s,;|"'^{}]+/;
/** The last label is never a number, so a damaged address is not taken for a name. */
const NAME = /^(?:[\w-]{1,63}\.)+[a-z][a-z\d-]{1,62}$/;
const SPAN = /^([\d.]+)-([\d.]+)$/;
/** Two IPv4 addresses that begin a line, and no third one. */
const PAIR = /^"?(\d+(?:\.\d+){3})["\s,;|/]+(\d+(?:\.\d+){3})(?=$|["\s,;|#])(?!["\s,;|]+\d+(?:\.\d+){3})/;
/** Smaller blocks may have their two ends listed by chance. */
const NARROWEST_BLOCK_BITS = 125;
const WITH_PORT = /^(?:\[(.+)\]|([^:]+))(?::\d{1,5})?$/;
/** Where a hosts file sends the names that it lists. */
const SINKS = new Set(["0.0.0.0", "127.0.0.1", "::", "::1"]);
/** A hosts file starts by naming the broadcast and multicast addresses, which every network uses. */
const HOSTS_PREAMBLE = /^(?:255\.255\.255\.255|f[ef]\w\w:\S*)\s+(?:localhost|broadcasthost|ip6-)/;
/** An exception, a rule that hides elements, one that holds only on some sites or cancels another, and one for a path. */
const NARROW_AD_RULE = /^@@|^[\w.,~*-]*[a-z*]#[@?$%]{0,2}#\S|\$(?:[\w~=-]+,)*(?:domain=|badfilter)|^\|\|[^^]*\^[^|$\s]/;
/** Like "source.ip", which would pass for a domain. */
const DOTTED_JSON_KEY = /"[a-z][\w-]*\.[\w.-]+"\s*:/gi;
const MOST_NAME_LENGTH = 253;

/** The fewest ranges that hold the IPv4 addresses from one to another. */
function rangesBetween(from: string, to: string): Network[] {
  const [words, end] = [parseAddress(from), parseAddress(to)];
  if (!words || !end || !isIpv4(words)) return [];
  const ranges: Network[] = [];
  for (let first = words[ADDRESS_WORDS - 1] >>> 0, last = end[ADDRESS_WORDS - 1] >>> 0; first <= last; ) {
    let bits = 0;
    while (first % 2 ** (bits + 1) === 0 && first + 2 ** (bits + 1) - 1 <= last) bits++;
    words[ADDRESS_WORDS - 1] = first;
    ranges.push(new Network(words, 128 - bits));
    first += 2 ** bits;
  }
  return ranges;
}

/** "Address netmask", or "start end" where the two bound whole subnets. Other pairs are as likely two hosts. */
function rangesOfPair(line: string): Network[] {
  const [, from, to] = PAIR.exec(line) ?? [];
  const [start, end] = [from, to].map((text) => text && parseAddress(text));
  if (!start || !end) return [];
  const [first, last] = [start[ADDRESS_WORDS - 1], end[ADDRESS_WORDS - 1]];
  const isNetmask = last >>> 24 === 255 && (~last & (~last + 1)) === 0;
  if (isNetmask) return [new Network(start, 96 + Math.clz32(~last))];
  if (first >>> 24 !== last >>> 24) return [];
  const ranges = rangesBetween(from, to);
  const isOneBlock = ranges.length === 1 && ranges[0].prefixBits <= NARROWEST_BLOCK_BITS;
  return isOneBlock || ((first & 255) === 0 && (last & 255) === 255) ? ranges : [];
}

/** Whether a line begins with two addresses that are read singly, though they could be the ends of a range. */
export function mayMeanRange(line: string): boolean {
  const [, from, to] = PAIR.exec(line.trim()) ?? [];
  return from !== to && rangesBetween(from, to).length > 0 && rangesOfPair(line.trim()).length === 0;
}

function nameOf(text: string): string | undefined {
  const bare = text.replace(/^\*?\.|\.$/g, "");
  const name = /^[ -~]*$/.test(bare) ? bare.toLowerCase() : domainToASCII(bare);
  return name.length <= MOST_NAME_LENGTH && NAME.test(name) ? name : undefined;
}

/** A URL with a path is a `page`: it says nothing of the rest of its site, which may be a shared one. */
function readCell(cell: string): Entry[] | "page" {
  const whole = Network.tryParse(cell);
  if (whole) return [whole];
  const span = SPAN.exec(cell);
  if (span) return rangesBetween(span[1], span[2]);
  const [, place, path] = /^(?:[a-z]+:\/\/)?([^/?]*)(.*)$/i.exec(cell) ?? [];
  const [, bracketed, host = bracketed] = WITH_PORT.exec(place) ?? [];
  const entry = host && (Network.tryParse(host) ?? nameOf(host));
  // What follows an address may be a mistyped prefix length.
  if (!entry || (typeof entry !== "string" && /^\/[\d.]*$/.test(path) && cell.startsWith(place))) return [];
  return path.length > 1 ? "page" : [entry];
}

/** All the cells if they are of one sort, and otherwise the first that is an entry, so other columns are passed over. */
function readCells(line: string): Entry[] | "page" | undefined {
  const cells = line
    .replace(TRAILING_COMMENT, "")
    .replace(/[[(](?:([.:]|:\/\/)|dot)[\])]/gi, (_, mark = ".") => mark)
    .replaceAll("\\/", "/")
    .replace(/(?<=\d) - (?=\d)/, "-")
    .split(SEPARATORS)
    .filter((cell) => !/^[[\]]*$/.test(cell));
  if (cells.length > 1 && (SINKS.has(cells[0]) || HOSTS_PREAMBLE.test(line))) {
    return cells.slice(1).flatMap((cell) => (cell === "localhost.localdomain" ? [] : (nameOf(cell) ?? [])));
  }
  const read = cells.map(readCell);
  const first = read.find((entries) => entries.length > 0);
  if (cells.length === 0 || first === undefined || first === "page") return cells.length === 0 ? [] : first;
  const isAlike = read.every((entries) => entries !== "page" && typeof entries[0] === typeof first[0]);
  return isAlike ? (read as Entry[][]).flat() : first;
}

/** The entries of one line, or undefined if it is not understood. */
export function readListLine(given: string): Entry[] | "page" | "rule" | undefined {
  const line = given.trim();
  if (line === "" || COMMENT.test(line)) return [];
  const plain = /^[\d./]+$/.test(line) ? Network.tryParse(line) : NAME.test(line) && nameOf(line);
  if (plain) return [plain];
  const ranges = rangesOfPair(line);
  if (ranges.length > 0) return ranges;
  if (NARROW_AD_RULE.test(line)) return "rule";
  // Where no value is an entry, the keys may be the listed domains.
  return readCells(line.replace(DOTTED_JSON_KEY, '"key":')) ?? readCells(line);
}
