import { InputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { Container } from "./formats/container.ts";
import { CAPTURE_MAGIC_BYTES, containerFor, explainNotCapture } from "./formats/recognise.ts";
import { FrameSink } from "./frame-sink.ts";
import type { Packet } from "./packet.ts";
import type { CaptureSummary } from "./summary.ts";

/**
 * Takes pcap or pcapng in chunks of any size and calls `onPacket` for each IP packet. After `end` it takes another
 * file as more of the same stream. It keeps no reference to a chunk, so the caller may reuse the buffer.
 */
export class CaptureParser {
  /** Names the present file in messages. */
  name: string;
  private readonly sink: FrameSink;
  private readonly onNotice: RunOptions["onNotice"];
  private container: Container | undefined;
  /** The start of a record that continues in the next chunk. */
  private partial = new Uint8Array(1 << 16);
  private partialLength = 0;
  /** Bytes of this file before the record in hand. */
  private position = 0;
  private files = 0;
  private incompleteFiles = 0;
  private readonly formats = new Set<string>();

  constructor(onPacket: (packet: Packet) => void, options: Pick<RunOptions, "onNotice"> & { name?: string } = {}) {
    this.sink = new FrameSink(onPacket);
    this.name = options.name ?? "the input";
    this.onNotice = options.onNotice;
  }

  /** The present file is damaged, and the rest of it will be ignored. */
  get damaged(): boolean {
    return this.container?.fault !== undefined;
  }

  get summary(): CaptureSummary {
    const { files, incompleteFiles } = this;
    return { files, incompleteFiles, ...this.sink.counts, formats: [...this.formats] };
  }

  push(chunk: Uint8Array): void {
    let at = 0;
    while (at < chunk.length && !this.damaged) {
      if (this.container && this.partialLength === 0) {
        at = this.read(this.container, chunk, at);
        if (this.damaged) return;
      }
      at += this.extendPartial(chunk.subarray(at));
    }
  }

  /** Ends the present file, with a notice if it was cut off or damaged. `fault` is damage that the caller met. */
  end(fault?: string): CaptureSummary {
    const { container, name, position, partialLength } = this;
    this.container = undefined;
    this.position = this.partialLength = 0;
    if (!container) throw new InputError(explainNotCapture(name, this.partial.subarray(0, partialLength)));
    const cause = container.fault ?? fault;
    const problem = cause
      ? `is damaged at byte ${position} (${cause})`
      : `is cut off at byte ${position + partialLength}`;
    if (!container.opened) throw new InputError(`${name} ${problem}, inside its header; copy or capture it again`);
    if (cause || partialLength > 0) {
      this.incompleteFiles++;
      this.onNotice?.(`${name} ${problem}; the results cover the packets before that.`);
    }
    return this.summary;
  }

  private read(container: Container, bytes: Uint8Array, start: number): number {
    const next = container.read(this.sink.lookAt(bytes), start, this.sink);
    this.position += next - start;
    return next;
  }

  /** Copies only as much as the record in hand needs, reads it once it is whole, and returns the bytes taken. */
  private extendPartial(bytes: Uint8Array): number {
    const needed = this.container?.needed ?? CAPTURE_MAGIC_BYTES;
    const taken = Math.min(bytes.length, needed - this.partialLength);
    if (needed > this.partial.length) {
      const larger = new Uint8Array(needed);
      larger.set(this.partial);
      this.partial = larger;
    }
    this.partial.set(bytes.subarray(0, taken), this.partialLength);
    this.partialLength += taken;
    if (this.partialLength === needed) {
      const record = this.partial.subarray(0, needed);
      this.partialLength -= this.read(this.container ?? this.open(record), record, 0);
    }
    return taken;
  }

  private open(head: Uint8Array): Container {
    this.container = containerFor(head);
    if (!this.container) throw new InputError(explainNotCapture(this.name, head));
    this.files++;
    this.formats.add(this.container.format);
    return this.container;
  }
}
