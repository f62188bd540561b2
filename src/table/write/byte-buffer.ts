const MAX_UTF8_BYTES_PER_UNIT = 3;
/** Bytes are copied in whole words, which may overwrite this many past their end. */
const OVERRUN = 8;

/** Growing memory that hot code writes through `view`, after it has called `reserve`. */
export class ByteBuffer {
  private bytes = Buffer.allocUnsafeSlow(1 << 12);
  view = new DataView(this.bytes.buffer);
  length = 0;
  private room = this.bytes.length - OVERRUN;

  reserve(size: number): void {
    if (this.length + size > this.room) this.grow(2 * (this.length + size));
  }

  appendText(text: string): void {
    this.reserve(text.length * MAX_UTF8_BYTES_PER_UNIT);
    this.length += this.bytes.write(text, this.length);
  }

  /** Empties the buffer. The result is valid until the next write. */
  take(): Buffer {
    const taken = this.bytes.subarray(0, this.length);
    this.length = 0;
    return taken;
  }

  private grow(room: number): void {
    const larger = Buffer.allocUnsafeSlow(room + OVERRUN);
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
    this.room = room;
  }
}

/** Copies in whole words, so both sides need three bytes to spare. Returns the offset after the bytes in `out`. */
export function putBytes(out: DataView, at: number, source: DataView, start: number, end: number): number {
  for (let from = start, to = at; from < end; from += 4, to += 4) out.setInt32(to, source.getInt32(from, true), true);
  return at + end - start;
}
