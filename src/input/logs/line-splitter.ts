const [LINE_FEED, CARRIAGE_RETURN] = Buffer.from("\n\r");
/** An EVE alert with its payload can be long. A longer line is cut, and so is counted as unreadable. */
const LONGEST_LINE = 1 << 22;

/** Finds the lines in chunks of any size. It keeps no reference to a chunk. */
export class LineSplitter {
  private unfinished: Buffer[] = [];
  private unfinishedBytes = 0;
  private endedInReturn = false;

  constructor(private readonly onLine: (bytes: Buffer, start: number, end: number) => void) {}

  push(chunk: Uint8Array): void {
    const bytes = this.withLineFeeds(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    let at = 0;
    for (let end = bytes.indexOf(LINE_FEED); end >= 0; end = bytes.indexOf(LINE_FEED, at)) {
      if (this.unfinishedBytes === 0) this.onLine(bytes, at, end);
      else this.finish(bytes.subarray(0, end));
      at = end + 1;
    }
    if (at === bytes.length || this.unfinishedBytes >= LONGEST_LINE) return;
    this.unfinished.push(Buffer.from(bytes.subarray(at)));
    this.unfinishedBytes += bytes.length - at;
  }

  private finish(rest: Buffer): void {
    const line = Buffer.concat([...this.unfinished, rest]);
    this.unfinished = [];
    this.unfinishedBytes = 0;
    this.onLine(line, 0, line.length);
  }

  private withLineFeeds(chunk: Buffer): Buffer {
    const bytes = this.endedInReturn && chunk[0] === LINE_FEED ? chunk.subarray(1) : chunk;
    if (chunk.length > 0) this.endedInReturn = chunk.at(-1) === CARRIAGE_RETURN;
    if (!bytes.includes(CARRIAGE_RETURN)) return bytes;
    return Buffer.from(bytes.toString("latin1").replace(/\r\n?/g, "\n"), "latin1");
  }
}
