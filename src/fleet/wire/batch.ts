import * as v from "valibot";
import { Name, Time, Whole } from "../../incidents/fields.ts";
import { pack, RefusedMessage, unpack } from "./envelope.ts";

/** With one more part, a batch still fits the megabyte that a server takes by default. */
const FULL_BYTES = 400_000;

export const Channel = v.object({
  /** Batches merge only within a channel. Live traffic has one, and each replay of files has its own. */
  id: v.pipe(v.string(), v.maxLength(500)),
  live: v.boolean(),
  /** How many senders to wait for before anything is judged. */
  senders: Whole,
});
export type Channel = v.InferOutput<typeof Channel>;

const Header = v.object({
  channel: Channel,
  /** `id` is new with each run of a sensor. */
  sender: v.object({ id: Name, name: Name }),
  /** Counts a sensor's batches, so that a repeat is known even after the server has forgotten the first. */
  serial: v.optional(Whole),
  /** The sender has sent all that closed up to this time. */
  watermark: Time,
  ended: v.boolean(),
  /** For each part, when its windows closed. */
  times: v.array(Time),
});

/** What a sensor sends to one partition, or a partition to the tracker. Parts hold windows or findings. */
export interface Batch extends v.InferOutput<typeof Header> {
  readonly parts: readonly Uint8Array[];
}

export function encodeBatch({ parts, ...header }: Batch): Uint8Array {
  return pack(header, parts);
}

export function decodeBatch(message: Uint8Array): Batch {
  const { header, parts } = unpack(Header, message);
  if (parts.length !== header.times.length) throw new RefusedMessage("its parts and times differ in number");
  return { ...header, parts };
}

/** Gathers parts into batches of bounded size. */
export class Batcher {
  /** Raise it only after adding every part up to it. */
  watermark = 0;
  private times: number[] = [];
  private parts: Uint8Array[] = [];
  private bytes = 0;

  constructor(
    private readonly origin: Pick<Batch, "channel" | "sender">,
    private readonly onBatch: (batch: Batch) => void,
  ) {}

  get isEmpty(): boolean {
    return this.parts.length === 0;
  }

  get isLive(): boolean {
    return this.origin.channel.live;
  }

  add(time: number, part: Uint8Array): void {
    this.times.push(time);
    this.parts.push(part);
    this.bytes += part.length;
    if (this.bytes >= FULL_BYTES) this.seal();
  }

  seal(ended = false): void {
    const { origin, watermark, times, parts } = this;
    [this.times, this.parts, this.bytes] = [[], [], 0];
    this.onBatch({ ...origin, watermark, ended, times, parts });
  }
}
