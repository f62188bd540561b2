import type { Line } from "../line.ts";

const [QUOTE, BACKSLASH, SPACE, DASH, OPEN, CLOSE, RETURN, LINE_FEED, ZERO] = Buffer.from('"\\ -[]\r\n0');
const IS_BLANK = Uint8Array.from({ length: 256 }, (_, code) => Number(/\s/.test(String.fromCharCode(code))));
const TIME_LENGTH = { least: 10, most: 40 };
const STATUS_DIGITS = 3;

export enum Part {
  address,
  user,
  time,
  request,
  status,
  size,
  referrer,
  agent,
  forwardedFor,
  count,
}

/**
 * Finds the parts of a line in the common or the combined format, with nginx's forwarded-for after it:
 *
 *     address ident user [time] "request" status size "referrer" "agent" "forwarded-for"
 */
export class AccessFields {
  /** By `Part`. One that the line lacks is empty. */
  readonly starts = new Int32Array(Part.count);
  readonly ends = new Int32Array(Part.count);

  /** False if the line, from `start` on, is of another format. */
  cut(line: Line, start: number): boolean {
    const address = line.byte(start) === QUOTE ? start + 1 : start;
    const addressEnd = wordEnd(line, address);
    if (addressEnd < 0 || line.find(QUOTE, QUOTE, address, addressEnd) < addressEnd) return false;
    this.set(Part.address, address, addressEnd);
    const identEnd = wordEnd(line, addressEnd + 1);
    const timeEnd = identEnd < 0 ? -1 : this.cutUserAndTime(line, identEnd + 1);
    const statusEnd = this.cutNumber(line, Part.status, this.cutQuoted(line, Part.request, timeEnd));
    const sizeEnd = this.cutNumber(line, Part.size, statusEnd);
    const statusLength = statusEnd - this.starts[Part.status];
    if (sizeEnd < 0 || (statusLength !== STATUS_DIGITS && line.byte(statusEnd - 1) !== DASH)) return false;
    const agentEnd = this.cutQuoted(line, Part.agent, this.cutQuoted(line, Part.referrer, sizeEnd));
    if (agentEnd < 0) this.set(Part.referrer, 0, 0);
    this.cutQuoted(line, Part.forwardedFor, agentEnd);
    return true;
  }

  private set(part: Part, start: number, end: number): void {
    this.starts[part] = start;
    this.ends[part] = end;
  }

  /**
   * The address comes before all that a client can write. Its user name may hold spaces and brackets but no quote, so the
   * time is the one before the first. Like the other steps, it gives the place after what it found, or -1.
   */
  private cutUserAndTime(line: Line, user: number): number {
    const isEmpty = line.byte(user) === QUOTE && line.byte(user + 1) === QUOTE;
    const close = nextQuote(line, isEmpty ? user + 2 : user) - 2;
    if (close < user || line.byte(close) !== CLOSE) return -1;
    const last = Math.min(close - TIME_LENGTH.least - 2, isEmpty ? user + 2 : close);
    for (let end = Math.max(user, close - TIME_LENGTH.most - 2); end <= last; end++) {
      if (line.byte(end) !== SPACE || line.byte(end + 1) !== OPEN || isEscaped(line, user, end)) continue;
      // A time holds no bracket, so this one is the user name's.
      if (line.find(CLOSE, OPEN, end + 2, close) < close) continue;
      this.set(Part.user, user, end);
      this.set(Part.time, end + 2, close);
      return close + 1;
    }
    return -1;
  }

  private cutQuoted(line: Line, part: Part, space: number): number {
    const opens = space >= 0 && line.byte(space) === SPACE && line.byte(space + 1) === QUOTE;
    const end = opens ? nextQuote(line, space + 2) : -1;
    this.set(part, end < 0 ? 0 : space + 2, Math.max(end, 0));
    return end < 0 ? -1 : end + 1;
  }

  /** Digits, or a dash. */
  private cutNumber(line: Line, part: Part, space: number): number {
    if (space < 0 || line.byte(space) !== SPACE) return -1;
    let end = space + 1;
    if (line.byte(end) === DASH) end++;
    else while ((line.byte(end) - ZERO) >>> 0 < 10) end++;
    this.set(part, space + 1, end);
    return end > space + 1 ? end : -1;
  }
}

/** The place of the space after a word; -1 if there is no word, or something else ends it. */
function wordEnd(line: Line, start: number): number {
  let at = start;
  while (at < line.end && !IS_BLANK[line.bytes[at]]) at++;
  return at > start && line.byte(at) === SPACE ? at : -1;
}

/** The place of the first quote that no backslash escapes, or -1. */
function nextQuote(line: Line, start: number): number {
  for (let at = start; ; at += 2) {
    at = line.find(QUOTE, BACKSLASH, at);
    if (line.byte(at) === QUOTE) return at;
    if (at === line.end || line.byte(at + 1) === RETURN || line.byte(at + 1) === LINE_FEED) return -1;
  }
}

function isEscaped(line: Line, start: number, place: number): boolean {
  let at = place;
  while (at > start && line.byte(at - 1) === BACKSLASH) at--;
  return (place - at) % 2 === 1;
}
