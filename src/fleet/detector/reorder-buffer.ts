import * as v from "valibot";
import { Finite, Name, Time, Whole } from "../../incidents/fields.ts";
import { type Batch, Channel } from "../wire/batch.ts";
import { RefusedMessage } from "../wire/envelope.ts";

const MOST_SENDERS = 10_000;
/** A live channel whose senders are all silent stays open as long as an incident would. */
const LIVE_MEMORY_MS = 130_000;

/** When a batch was stored, by the server's clock and by the log's, in milliseconds. */
export interface Arrival {
  readonly serverTime: number;
  readonly clock: number;
}

const Sender = v.object({
  id: Name,
  serial: v.optional(Whole),
  watermark: Time,
  ended: v.boolean(),
  heardAt: Finite,
  /** When its watermark was last close to the server's time. */
  punctualAt: v.optional(Finite),
});
type Sender = v.InferOutput<typeof Sender>;

const Progress = v.object({
  joined: Whole,
  joinedAt: Finite,
  /** The least id of the senders so far, which tells this use of the channel from another. Fixed at the first release. */
  round: v.optional(Name),
  started: v.boolean(),
  lowWatermark: Time,
  latest: Time,
});

export const StoredBuffer = v.object({
  channel: Channel,
  progress: Progress,
  senders: v.array(Sender),
  held: v.array(v.object({ time: Time, since: Finite, from: Name })),
});
export type StoredBuffer = v.InferOutput<typeof StoredBuffer>;

/** What all senders had for one time. */
export interface Tick {
  readonly time: number;
  readonly since: number;
  readonly parts: { readonly from: string; readonly bytes: Uint8Array }[];
}

export interface Release {
  readonly channel: Channel;
  readonly round: string;
  /** In order of time. */
  readonly ticks: readonly Tick[];
  /** The time that the channel has reached, or 0. A sender that is out of step has ticks on either side of it. */
  readonly lowWatermark: number;
  /** The low watermark of the release before. */
  readonly from: number;
  /** No sender is left. */
  readonly over: boolean;
}

/** A sender that held the channel back when all were last looked at. */
interface Laggard {
  readonly sender: Sender;
  readonly punctual: boolean;
  /** When the first sender could be forgotten. */
  readonly until: number;
}

/**
 * Holds one channel's ticks until every sender worth waiting for has passed them. It reads no clock but the log's, so
 * whoever reads the same log makes the same releases.
 */
export class ReorderBuffer {
  heldBytes = 0;
  private progress: StoredBuffer["progress"] = { joined: 0, joinedAt: 0, started: false, lowWatermark: 0, latest: 0 };
  private readonly senders = new Map<string, Sender>();
  private readonly ticks = new Map<number, Tick>();
  private laggard?: Laggard;

  constructor(
    readonly channel: Channel,
    private readonly timeoutMs: number,
  ) {}

  /** Gives whether the batch came too late to be merged with the others of its time. It is judged all the same. */
  add(batch: Batch, { serverTime, clock }: Arrival): boolean {
    const { serial, watermark, ended, times, parts } = batch;
    const sender = this.senders.get(batch.sender.id) ?? this.join(batch.sender.id, clock);
    if (serial !== undefined && serial <= (sender.serial ?? -1)) return false;
    Object.assign(sender, { serial, watermark, ended, heardAt: clock });
    if (Math.abs(serverTime - watermark / 1000) <= this.timeoutMs) sender.punctualAt = clock;
    if (this.unseatsLaggard(sender, clock)) this.laggard = undefined;
    for (const [at, time] of times.entries()) this.hold(time, clock, batch.sender.name, parts[at]);
    this.progress.latest = times.reduce((a, b) => Math.max(a, b), Math.max(this.progress.latest, watermark));
    return times.some((time) => time <= this.progress.lowWatermark);
  }

  /** Undefined if nothing has changed. At least `excessBytes` are let go, ready or not. */
  release(clock: number, excessBytes = 0): Release | undefined {
    const { progress, channel } = this;
    const gathering = progress.joined < channel.senders && clock - progress.joinedAt <= this.timeoutMs;
    if (excessBytes <= 0 && (gathering || this.isHeldBack(clock))) return undefined;
    const remaining = this.remaining(clock);
    const heard = remaining.filter((sender) => this.isHeard(sender, clock));
    const ticks = this.takeTicks((tick) => !gathering && !this.waits(tick, heard, clock), excessBytes);
    const over = !gathering && remaining.length === 0;
    const leaders = gathering ? [] : this.leadersAmong(over ? [...this.senders.values()] : heard, clock);
    const lowWatermark = this.lowWatermarkOf(leaders, over);
    this.laggard = this.findLaggard(leaders, lowWatermark, clock);
    if (ticks.length === 0 && !over && lowWatermark === progress.lowWatermark) return undefined;
    const from = progress.lowWatermark;
    Object.assign(progress, { lowWatermark, started: true });
    return { channel, round: progress.round ?? "", ticks, from, lowWatermark, over };
  }

  /** The held parts are appended to `parts`. */
  store(parts: Uint8Array[]): StoredBuffer {
    const held = [...this.ticks.values()].flatMap(({ time, since, parts: own }) =>
      own.map(({ from, bytes }) => {
        parts.push(bytes);
        return { time, since, from };
      }),
    );
    return { channel: this.channel, progress: this.progress, senders: [...this.senders.values()], held };
  }

  /** Takes its own from the front of `parts`. */
  restore({ progress, senders, held }: StoredBuffer, parts: Uint8Array[]): void {
    this.progress = progress;
    for (const sender of senders) this.senders.set(sender.id, sender);
    for (const [at, bytes] of parts.splice(0, held.length).entries())
      this.hold(held[at].time, held[at].since, held[at].from, bytes);
  }

  private join(id: string, clock: number): Sender {
    if (this.senders.size >= MOST_SENDERS) throw new RefusedMessage(`there are over ${MOST_SENDERS} sensors`);
    const { progress } = this;
    const sender = { id, watermark: 0, ended: false, heardAt: clock };
    this.senders.set(id, sender);
    progress.joined++;
    progress.joinedAt = clock;
    if (!progress.started && (progress.round === undefined || id < progress.round)) progress.round = id;
    return sender;
  }

  private hold(time: number, since: number, from: string, bytes: Uint8Array): void {
    const tick = this.ticks.get(time) ?? { time, since, parts: [] };
    this.ticks.set(time, tick);
    tick.parts.push({ from, bytes });
    this.heldBytes += bytes.length;
  }

  private get memoryMs(): number {
    return this.channel.live ? Math.max(LIVE_MEMORY_MS, this.timeoutMs) : this.timeoutMs;
  }

  private isHeard({ heardAt }: Sender, clock: number): boolean {
    return clock - heardAt <= this.timeoutMs;
  }

  /** Of the leaders at the low watermark, the last to have sent, which is likely to be the last to send again. */
  private findLaggard(leaders: readonly Sender[], lowWatermark: number, clock: number): Laggard | undefined {
    const behind = leaders.filter(({ watermark, ended }) => watermark === lowWatermark && !ended);
    if (behind.length === 0) return undefined;
    const sender = behind.reduce((a, b) => (b.heardAt >= a.heardAt ? b : a));
    const oldest = [...this.senders.values()].reduce((time, { heardAt }) => Math.min(time, heardAt), clock);
    return { sender, punctual: this.isPunctual(sender, clock), until: oldest + this.memoryMs };
  }

  /** Whether a batch from `sender` may have moved the low watermark, or changed who leads. */
  private unseatsLaggard(sender: Sender, clock: number): boolean {
    const { laggard, progress } = this;
    const outranks = this.isPunctual(sender, clock) && !laggard?.punctual;
    return sender === laggard?.sender || sender.watermark < progress.lowWatermark || outranks;
  }

  /** Whether one sender shows that nothing can change, which saves looking at thousands for each message. */
  private isHeldBack(clock: number): boolean {
    if (!this.laggard) return false;
    const { sender, punctual, until } = this.laggard;
    if (clock > until || !this.isHeard(sender, clock) || this.isPunctual(sender, clock) !== punctual) return false;
    return [...this.ticks.values()].every((tick) => this.waits(tick, [sender], clock));
  }

  /** Forgets those that have long been silent, and gives those that may still send. */
  private remaining(clock: number): Sender[] {
    const remaining: Sender[] = [];
    for (const sender of this.senders.values()) {
      if (clock - sender.heardAt > this.memoryMs) this.senders.delete(sender.id);
      else if (!sender.ended) remaining.push(sender);
    }
    return remaining;
  }

  private isPunctual({ punctualAt }: Sender, clock: number): boolean {
    return punctualAt !== undefined && clock - punctualAt <= this.timeoutMs;
  }

  /**
   * A replay waits for everyone. Live traffic waits for a sender that is close behind, or that kept time until just now
   * and so is probably catching up after an outage.
   */
  private waits({ time, since }: Tick, heard: readonly Sender[], clock: number): boolean {
    const { channel, timeoutMs } = this;
    if (channel.live && clock - since > 2 * timeoutMs) return false;
    return heard.some(
      (sender) =>
        sender.watermark < time &&
        (!channel.live || time - sender.watermark <= 1000 * timeoutMs || this.isPunctual(sender, clock)),
    );
  }

  /** In a live channel, a sender with a wrong clock sets the pace only if nobody has a right one. */
  private leadersAmong(senders: readonly Sender[], clock: number): readonly Sender[] {
    const isPunctual = (sender: Sender): boolean => this.isPunctual(sender, clock);
    return this.channel.live && [...this.senders.values()].some(isPunctual) ? senders.filter(isPunctual) : senders;
  }

  private lowWatermarkOf(leaders: readonly Sender[], over: boolean): number {
    const { channel, progress } = this;
    if (over && !channel.live) return progress.latest;
    const watermarks = leaders.map(({ watermark }) => watermark);
    if (watermarks.length === 0) return progress.lowWatermark;
    return over ? Math.max(...watermarks) : Math.min(...watermarks);
  }

  private takeTicks(isReady: (tick: Tick) => boolean, excessBytes: number): Tick[] {
    const room = this.heldBytes - excessBytes;
    const taken: Tick[] = [];
    for (const tick of [...this.ticks.values()].sort((a, b) => a.time - b.time)) {
      if (this.heldBytes <= room && !isReady(tick)) continue;
      this.ticks.delete(tick.time);
      for (const { bytes } of tick.parts) this.heldBytes -= bytes.length;
      // Merging the heaviest keys depends on order, which must not be that of arrival.
      tick.parts.sort((a, b) => Number(a.from > b.from) - Number(a.from < b.from));
      taken.push(tick);
    }
    return taken;
  }
}
