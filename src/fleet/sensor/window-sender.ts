import { Home } from "../../incidents/direction.ts";
import { INITIATOR, RESPONDER } from "../../traffic/windows/activity.ts";
import { View } from "../../traffic/windows/window-key.ts";
import { TICK } from "../../traffic/windows/window-lengths.ts";
import type { WindowSummary } from "../../traffic/windows/window-summary.ts";
import { type Batch, Batcher, encodeBatch } from "../wire/batch.ts";
import { encodeWindows } from "../wire/windows.ts";
import type { Outbox } from "./outbox.ts";
import { partitionOfHost } from "./partition.ts";
import { SidedQueue } from "./sided-queue.ts";

/** A window takes under 2,200 bytes, so a part stays well within a message. */
const WINDOWS_PER_PART = 200;
/** A damaged capture can claim any time. */
const LATEST_TIME = 2 ** 52;

/** A target is judged together with its pairs, so both go by responder. */
function partitionOf({ view, key }: WindowSummary, partitions: number): number {
  return partitionOfHost(key, view === View.source ? INITIATOR : RESPONDER, partitions);
}

const isSendable = (time: number): boolean => time >= 0 && time <= LATEST_TIME;

/** Deals closed windows, and the observations of their tick, into batches by partition. */
export class WindowSender {
  readonly observations: SidedQueue;
  private readonly batchers: Batcher[];
  private readonly unsealed: number[];
  private serial = 0;
  private started = false;

  constructor(
    private readonly outbox: Pick<Outbox, "add" | "isIdle">,
    origin: Pick<Batch, "channel" | "sender">,
    partitions: number,
    private readonly leastEvidence: number,
    home = new Home(),
  ) {
    this.observations = new SidedQueue(partitions, home);
    this.unsealed = new Array(partitions).fill(0);
    this.batchers = this.unsealed.map((_, partition) => new Batcher(origin, (batch) => this.post(partition, batch)));
  }

  /** Takes the windows that closed at time `now`. */
  add(windows: readonly WindowSummary[], now: number): void {
    const groups = new Map<string, { partition: number; members: WindowSummary[] }>();
    for (const window of windows) {
      if (window.evidence < this.leastEvidence || !isSendable(window.start)) continue;
      const partition = partitionOf(window, this.batchers.length);
      const key = `${partition} ${window.length}`;
      const group = groups.get(key) ?? { partition, members: [] };
      groups.set(key, group);
      group.members.push(window);
    }
    for (const { partition, members } of groups.values()) this.addGroup(partition, members);
    const watermark = now - (now % TICK);
    this.observations.drain((partition, part) => isSendable(now) && this.batchers[partition].add(watermark, part));
    if (!isSendable(now)) return;
    for (const batcher of this.batchers) batcher.watermark = watermark;
    this.started = true;
  }

  /** Sends what has gathered. A partition with nothing to hear still learns how far this sensor has got. */
  flush(): void {
    // A live sensor without a time yet must not be waited for; one that replays files must.
    for (const [partition, batcher] of this.batchers.entries()) {
      if (!batcher.isEmpty || (this.outbox.isIdle(partition) && (this.started || !batcher.isLive))) batcher.seal();
    }
  }

  /** Whether any traffic has been taken, or any message sent. */
  get hasBegun(): boolean {
    return this.started || this.serial > 0;
  }

  end(): void {
    for (const batcher of this.batchers) batcher.seal(true);
  }

  private addGroup(partition: number, windows: readonly WindowSummary[]): void {
    for (let at = 0; at < windows.length; at += WINDOWS_PER_PART) {
      const part = windows.slice(at, at + WINDOWS_PER_PART);
      this.unsealed[partition] += part.length;
      this.batchers[partition].add(part[0].end, encodeWindows(part));
    }
  }

  private post(partition: number, batch: Batch): void {
    const serial = this.serial++;
    const windows = this.unsealed[partition];
    this.unsealed[partition] = 0;
    this.outbox.add(partition, {
      message: encodeBatch({ ...batch, serial }),
      id: `${batch.sender.id} ${serial}`,
      windows,
    });
  }
}
