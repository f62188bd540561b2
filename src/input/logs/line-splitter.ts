import { endOfNuls } from "../../core/hole.ts";

const [LINE_FEED, CARRIAGE_RETURN] = Buffer.from("\n\r");
/** An EVE alert with its payload can be long. A longer line is cut, and so is counted as unreadable. */
const LONGEST_LINE = 1 << 22;
const NO_BYTES: Buffer = Buffer.alloc(0);

export interface ByteSearch {
  indexOf(bytes: Buffer, code: number, from: number): number;
}

const PLAIN_SEARCH: ByteSearch = { indexOf: (bytes, code, from) => bytes.indexOf(code, from) };

/** Finds the lines in chunks of any size. It keeps no reference to a chunk that it has finished. */
export class LineSplitter {
  private bytes = NO_BYTES;
  private at = 0;
  private unfinished: Buffer[] = [];
  private unfinishedBytes = 0;
  /** The first line's ending holds for all, so that a carriage return in a client's text starts no line of its own. */
  private ending?: number;

  constructor(
    private readonly onLine: (bytes: Buffer, start: number, end: number) => void,
    private readonly search = PLAIN_SEARCH,
  ) {}

  load(chunk: Uint8Array): void {
    this.bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    // A followed log that was emptied under its writer starts with more NULs than a line may hold.
    this.at = this.unfinishedBytes === 0 && chunk[0] === 0 ? endOfNuls(this.bytes) : 0;
    if (this.ending !== undefined || this.unfinishedBytes >= LONGEST_LINE) return;
    const endedInReturn = this.unfinished.at(-1)?.at(-1) === CARRIAGE_RETURN && chunk.length > 0;
    if (this.bytes.includes(LINE_FEED)) this.ending = LINE_FEED;
    else if (endedInReturn || this.bytes.subarray(0, -1).includes(CARRIAGE_RETURN)) {
      this.ending = CARRIAGE_RETURN;
      this.bytes = this.takeUnfinished(this.bytes);
    }
  }

  /** Reads one line. False if the chunk has no more. */
  next(): boolean {
    const { bytes, at } = this;
    const end = this.search.indexOf(bytes, this.ending ?? LINE_FEED, at);
    if (end < 0) {
      if (at < bytes.length && this.unfinishedBytes < LONGEST_LINE) {
        this.unfinished.push(Buffer.from(bytes.subarray(at)));
        this.unfinishedBytes += bytes.length - at;
      }
      this.bytes = NO_BYTES;
      return false;
    }
    this.at = end + 1;
    if (this.unfinishedBytes === 0) this.give(bytes, at, end);
    else this.endLine(bytes.subarray(0, end));
    return true;
  }

  /** Reads a line that has no ending yet. */
  endLine(rest = NO_BYTES): void {
    const line = this.takeUnfinished(rest);
    this.give(line, 0, line.length);
  }

  private takeUnfinished(rest: Buffer): Buffer {
    this.unfinishedBytes = 0;
    return Buffer.concat([...this.unfinished.splice(0), rest]);
  }

  private give(bytes: Buffer, start: number, end: number): void {
    this.onLine(bytes, start, end > start && bytes[end - 1] === CARRIAGE_RETURN ? end - 1 : end);
  }
}
