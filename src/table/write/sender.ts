import type { Writable } from "node:stream";
import { promisify } from "node:util";

/** Higher levels take several times as long and save little on rows of numbers. */
const GZIP_LEVEL = 2;
const MOST_UNWRITTEN_BYTES = 8 << 20;

/** Gzip members laid end to end are one file, so pieces can be compressed side by side. */
async function gzipMember(bytes: Uint8Array): Promise<Uint8Array> {
  const { gzip } = await import("node:zlib");
  return promisify(gzip)(bytes, { level: GZIP_LEVEL, chunkSize: Math.max(1024, bytes.length) });
}

/** Compresses and writes pieces, in order, while the next are being made. */
export class Sender {
  private readonly unwritten = new Set<Promise<void>>();
  private unwrittenBytes = 0;
  /** Settles when the stream has been given the last piece. */
  private handedOver: Promise<unknown> = Promise.resolve();
  private failure: unknown;

  constructor(
    private readonly stream: Writable,
    private readonly gzip: boolean,
  ) {}

  /** `onWritten` is called when the memory of `bytes` is free again. */
  send(bytes: Uint8Array, onWritten?: () => void): void {
    const ready = Promise.all([this.gzip ? gzipMember(bytes) : bytes, this.handedOver]);
    const piece = ready
      .then(([stored]) => this.write(stored))
      .then(onWritten, (error) => {
        this.failure ??= error;
      })
      .finally(() => {
        this.unwritten.delete(piece);
        this.unwrittenBytes -= bytes.length;
      });
    this.handedOver = ready.then(() => {});
    this.handedOver.catch(() => {});
    this.unwritten.add(piece);
    this.unwrittenBytes += bytes.length;
  }

  /** Waits while the destination is far behind. Throws if any write has failed. */
  async keepUp(): Promise<void> {
    for (const piece of this.unwritten) {
      if (this.unwrittenBytes <= MOST_UNWRITTEN_BYTES) break;
      await piece;
    }
    if (this.failure) throw this.failure;
  }

  async finish(): Promise<void> {
    await Promise.all(this.unwritten);
    await this.keepUp();
  }

  private async write(bytes: Uint8Array): Promise<void> {
    // A run that fails ends its file at once, and a late piece must not hide why it failed.
    if (this.stream.writableEnded) throw new Error("the output was closed before all rows were written");
    await new Promise<void>((resolve, reject) =>
      this.stream.write(bytes, (error) => (error ? reject(error) : resolve())),
    );
  }
}
