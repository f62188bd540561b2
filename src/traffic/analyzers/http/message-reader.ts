import { Claim, type Connection, type Sender } from "../analyzer.ts";
import { beginsWith, COLON, find, LINE_FEED, RETURN, textOf } from "../bytes.ts";
import { skipBlanks, trimBlanks } from "./request-line.ts";

export enum Part {
  firstLine,
  headers,
  body,
  chunkSize,
  chunk,
  trailers,
  /** The place in the stream is unknown until a segment begins with a first line. */
  lost,
}

const CONTENT_LENGTH = "content-length:";
const TRANSFER_ENCODING = "transfer-encoding:";
const CHUNKED = "chunked";
const MOST_DIGITS = 15;
const LONGEST_STEP = 1 << 29;

/** The number that the bytes begin with, or NaN. */
export function numberAt(bytes: Uint8Array, start: number, end: number, base: 10 | 16): number {
  let value = 0;
  let at = start;
  for (; at < end; at++) {
    const byte = bytes[at];
    const digit = (byte - 48) >>> 0 < 10 ? byte - 48 : ((byte | 32) - 97) >>> 0 < 6 ? (byte | 32) - 87 : base;
    if (digit >= base) break;
    value = base * value + digit;
  }
  return at === start || value > 10 ** MOST_DIGITS ? Number.NaN : value;
}

/** A header's value, given the place after its colon. */
export function headerValue(bytes: Uint8Array, at: number, end: number): string {
  return textOf(bytes, skipBlanks(bytes, at, end), trimBlanks(bytes, at, end));
}

/** Finds where one side's HTTP/1 messages begin and end. */
export abstract class MessageReader {
  part = Part.firstLine;
  /** What the head says of the body: its length, or NaN. */
  protected length = Number.NaN;
  protected isChunked = false;
  /** The chunks' sizes so far. */
  protected chunkBytes = 0;
  /** Of the body or the chunk. */
  private remaining = 0;
  /** The rest of an overlong line is still to be passed over. */
  private isInLongLine = false;

  constructor(protected readonly connection: Connection) {}

  protected abstract claim(bytes: Uint8Array, at: number, end: number): Claim;
  protected abstract takeFirstLine(bytes: Uint8Array, at: number, end: number, from: Sender): void;
  /** The line's end is left out. */
  protected abstract takeHeader(bytes: Uint8Array, at: number, end: number): void;
  /** Called after each run of headers, with whether the head is whole. Must then call `expectBody`, or set `part`. */
  protected abstract endHeaders(isWhole: boolean): void;
  /** Returns whether more of the body is wanted. */
  protected abstract takeBody(bytes: Uint8Array, at: number, end: number): boolean;
  /** `length` is NaN if the body's end was not seen. */
  protected abstract endMessage(length: number): void;

  read(bytes: Uint8Array, at: number, end: number, from: Sender): number {
    const { part } = this;
    if (this.isInLongLine) {
      const lineEnd = find(bytes, at, end, LINE_FEED);
      this.isInLongLine = lineEnd === end;
      return Math.min(lineEnd + 1, end);
    }
    if (part === Part.firstLine || part === Part.lost) return this.readFirstLine(bytes, at, end, from);
    if (part === Part.headers) return this.readHeaders(bytes, at, end, from);
    if (part === Part.body || part === Part.chunk) return this.readBody(bytes, at, end);
    const lineEnd = find(bytes, at, end, LINE_FEED);
    if (lineEnd === end) return at;
    const isEmpty = trimBlanks(bytes, at, lineEnd) === at;
    if (part === Part.chunkSize && !isEmpty) this.expectChunk(numberAt(bytes, at, lineEnd, 16));
    else if (part === Part.trailers && isEmpty) this.part = Part.firstLine;
    return lineEnd + 1;
  }

  lose(length: number): void {
    this.isInLongLine = false;
    const isInBody = (this.part === Part.body || this.part === Part.chunk) && length <= this.remaining;
    if (isInBody) {
      this.passBody(length);
      return;
    }
    if (this.part !== Part.firstLine && this.part !== Part.lost) this.endMessage(this.length);
    this.part = Part.lost;
  }

  protected expectBody(): void {
    this.chunkBytes = 0;
    this.remaining = this.isChunked ? 0 : this.length || 0;
    this.part = this.isChunked ? Part.chunkSize : Part.body;
    if (!this.isChunked) this.passBody(0);
  }

  private readFirstLine(bytes: Uint8Array, at: number, end: number, from: Sender): number {
    if (bytes[at] === RETURN || bytes[at] === LINE_FEED) return at + 1;
    const claim = this.claim(bytes, at, end);
    if (claim === Claim.maybe && this.part === Part.firstLine && !from.isCut) return at;
    if (claim !== Claim.client && claim !== Claim.server) {
      if (this.part === Part.firstLine && claim === Claim.no) this.connection.noteMalformed();
      this.part = Part.lost;
      return end;
    }
    const lineEnd = find(bytes, at, end, LINE_FEED);
    if (lineEnd === end && !from.isCut) return at;
    this.length = Number.NaN;
    this.isChunked = false;
    this.takeFirstLine(bytes, at, lineEnd, from);
    this.part = Part.headers;
    this.isInLongLine = lineEnd === end;
    return Math.min(lineEnd + 1, end);
  }

  private readHeaders(bytes: Uint8Array, start: number, end: number, from: Sender): number {
    let at = start;
    while (at < end) {
      const lineEnd = find(bytes, at, end, LINE_FEED);
      if (lineEnd === end && !(from.isCut && at === start)) break;
      const textEnd = bytes[lineEnd - 1] === RETURN ? lineEnd - 1 : lineEnd;
      if (textEnd <= at && lineEnd < end) {
        this.endHeaders(true);
        return lineEnd + 1;
      }
      if (lineEnd < end) this.takeFraming(bytes, at, textEnd);
      this.takeHeader(bytes, at, textEnd);
      this.isInLongLine = lineEnd === end;
      at = Math.min(lineEnd + 1, end);
    }
    this.endHeaders(false);
    return at;
  }

  private takeFraming(bytes: Uint8Array, at: number, end: number): void {
    if (bytes[at + CONTENT_LENGTH.length - 1] === COLON && beginsWith(bytes, at, end, CONTENT_LENGTH)) {
      this.length = numberAt(bytes, skipBlanks(bytes, at + CONTENT_LENGTH.length, end), end, 10);
    } else if (bytes[at + TRANSFER_ENCODING.length - 1] === COLON && beginsWith(bytes, at, end, TRANSFER_ENCODING)) {
      this.isChunked = beginsWith(bytes, trimBlanks(bytes, at, end) - CHUNKED.length, end, CHUNKED);
    }
  }

  private expectChunk(size: number): void {
    if (Number.isNaN(size)) this.connection.noteMalformed();
    this.chunkBytes += size;
    this.remaining = size;
    this.part = size > 0 ? Part.chunk : size === 0 ? Part.trailers : Part.lost;
    if (!(size > 0)) this.endMessage(this.chunkBytes);
  }

  private readBody(bytes: Uint8Array, at: number, end: number): number {
    // Places stay small integers, which keeps every loop over bytes fast.
    const most = Math.min(this.remaining, LONGEST_STEP) | 0;
    const seen = Math.min(most, end - at);
    const length = this.takeBody(bytes, at, at + seen) ? seen : most;
    this.passBody(length);
    return at + length;
  }

  private passBody(length: number): void {
    this.remaining -= length;
    if (this.remaining > 0) return;
    const isLast = this.part === Part.body;
    this.part = isLast ? Part.firstLine : Part.chunkSize;
    if (isLast) this.endMessage(this.length || 0);
  }
}
