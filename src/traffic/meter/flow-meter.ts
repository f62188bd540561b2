import { ADDRESS_WORDS } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { SECOND } from "../../core/time.ts";
import { DESTINATION, type Packet, Protocol, SOURCE, TcpFlag } from "../../input/packets/packet.ts";
import { FlowIndex, type FlowKey, KEY_PORTS, KEY_PROTOCOL, KEY_WORDS } from "../flow-index.ts";
import { FIRST_UNPRIVILEGED_PORT } from "../services.ts";
import { SlotQueues } from "../slot-queues.ts";
import { Accumulator } from "./accumulator.ts";
import { LINGER, Step } from "./endings.ts";
import { isIcmp } from "./icmp-ports.ts";
import { IdleTimers } from "./idle-timers.ts";
import { isSelfAddressed, PacketView } from "./packet-view.ts";
import type { FlowProfile } from "./profiles.ts";
import {
  addressesAt,
  EndReason,
  FLOW_FIELDS,
  FLOW_TIMEOUT,
  Flow,
  FlowRecords,
  packetCount,
  Side,
  State,
} from "./record.ts";

export const DEFAULT_MAX_FLOWS = 1 << 18;
const MOST_FLOWS = 4_000_000;
/** Timers wait this much longer than the rules, so that packets a little out of order still find their flow. */
const GRACE = 2 * SECOND;
const TIMER_INTERVAL = SECOND / 100;
const FLOWS_BETWEEN_YIELDS = 256;
const SYN_ACK = TcpFlag.syn | TcpFlag.ack;

/** `spared` holds open flows that eviction has passed over. */
const Queue = { open: 0, spared: 1, closed: 2, reported: 3 } as const;
const TIMED_QUEUES = [Queue.spared, Queue.open, Queue.closed];

interface MeterCounters {
  /** Rows given. */
  flows: number;
  /** Flows ended early because the table was full. */
  evicted: number;
  /** Packets in no row, because the profile's original loses them too. */
  droppedPackets: number;
}

/** Packets in, flow records out, in bounded memory. The record at `at` is valid only during the call. */
export class FlowMeter {
  readonly counters: MeterCounters = { flows: 0, evicted: 0, droppedPackets: 0 };
  private readonly records: FlowRecords;
  private readonly fields: Float64Array;
  private readonly index: FlowIndex;
  private readonly queues: SlotQueues;
  private readonly view: PacketView;
  private readonly accumulator: Accumulator;
  /** When each slot's timer fires, on `clock`. */
  private readonly due: Float64Array;
  /** Only where silence can end a flow before the flow timeout does. */
  private readonly idle?: IdleTimers;
  private readonly longestSilence: number;
  private readonly freeSlots: number[] = [];
  private usedSlots = 0;
  private connections = 0;
  private latest = Number.NEGATIVE_INFINITY;
  private clock = 0;
  private nextTimerCheck = 0;

  constructor(
    private readonly profile: FlowProfile,
    private readonly onFlow: (records: FlowRecords, at: number) => void,
    private readonly capacity = DEFAULT_MAX_FLOWS,
  ) {
    if (!Number.isInteger(capacity) || capacity < 1 || capacity > MOST_FLOWS) {
      throw new InputError(`the flow table can hold from 1 to ${MOST_FLOWS} flows, not ${capacity}`);
    }
    this.records = FlowRecords.ofSize(capacity);
    this.fields = this.records.fields;
    this.index = new FlowIndex(capacity);
    this.queues = new SlotQueues(capacity, Object.keys(Queue).length);
    this.view = new PacketView(profile);
    this.accumulator = new Accumulator(this.fields, profile);
    this.longestSilence = Math.min(profile.flowTimeout, profile.idleTimeout);
    this.due = new Float64Array(capacity);
    if (profile.idleTimeout < profile.flowTimeout) this.idle = new IdleTimers(capacity, profile.idleTimeout + GRACE);
  }

  /** Most packets only add to a flow. All else is in other functions, so that a rare case does not recompile this one. */
  addPacket(read: Packet): void {
    const { fields, index } = this;
    const packet = this.view.see(read);
    this.followPacketTime(packet);
    const key = this.view.keyOf(packet);
    const slot = index.find(key);
    if (slot < 0) {
      this.addFirstPacket(key, packet);
      return;
    }
    this.idle?.restart(slot, this.clock);
    const at = slot * FLOW_FIELDS;
    const state = fields[at + Flow.state];
    const backward = index.reversed !== ((state & State.flipped) !== 0) && !(state & State.oneSided);
    const expired = (state & State.reported) !== 0 || this.isOverdue(at, packet.time);
    const step = this.profile.ending(fields, at, packet, backward, expired, this.longestSilence);
    if (step === Step.add) this.accumulator.add(at, packet, backward, false);
    else this.takeStep(step, slot, packet, backward, expired);
  }

  /** Moves time on while the link is silent; in microseconds since 1970. */
  advanceTo(time: number): void {
    if (!(time > this.latest)) return;
    if (this.usedSlots > 0) this.clock += time - this.latest;
    this.latest = time;
    this.fireTimers();
  }

  /** Gives the flows that are still open, yielding now and then so that the consumer can catch up. */
  *finishing(): Generator<void> {
    for (const queue of TIMED_QUEUES) {
      for (let slot = this.queues.oldest(queue); slot >= 0; slot = this.queues.oldest(queue)) {
        const overdue = this.isOverdue(slot * FLOW_FIELDS, this.latest);
        this.report(slot, overdue ? EndReason.timeout : EndReason.endOfInput);
        this.queues.move(slot, Queue.reported);
        if (this.counters.flows % FLOWS_BETWEEN_YIELDS === 0) yield;
      }
    }
  }

  /**
   * The rules alone decide a row's values; timers only let it out sooner. So the clock may lag, and it does at a
   * jump in packet time, lest one wrong timestamp end every flow.
   */
  private followPacketTime({ time }: Packet): void {
    const step = time - this.latest;
    if (step <= 0 && step >= -FLOW_TIMEOUT) return;
    this.latest = time;
    this.clock += step > GRACE ? GRACE : step < 0 ? -GRACE : step;
    if (this.clock >= this.nextTimerCheck) this.fireTimers();
  }

  private isOverdue(at: number, time: number): boolean {
    const { fields, profile } = this;
    return time - fields[at + Flow.start] > profile.flowTimeout || time - fields[at + Flow.last] > profile.idleTimeout;
  }

  private fireTimers(): void {
    const { queues, due, clock } = this;
    this.nextTimerCheck = clock + TIMER_INTERVAL;
    for (const queue of TIMED_QUEUES) {
      for (let slot = queues.oldest(queue); slot >= 0 && due[slot] < clock; slot = queues.oldest(queue)) {
        this.timeOut(slot, queue);
      }
    }
    if (this.idle) this.timeOutIdle(this.idle);
  }

  private timeOutIdle(idle: IdleTimers): void {
    for (let slot = idle.takeDue(this.clock); slot >= 0; slot = idle.takeDue(this.clock)) {
      // A flow that has ended in another way leaves its timer running.
      if (!(this.fields[slot * FLOW_FIELDS + Flow.state] & State.reported)) this.timeOut(slot, Queue.open);
    }
  }

  private timeOut(slot: number, queue: number): void {
    this.report(slot, EndReason.timeout);
    if (queue === Queue.closed) this.free(slot);
    else this.queues.move(slot, Queue.reported);
  }

  private addFirstPacket(key: FlowKey, packet: Packet): void {
    const slot = this.takeSlot();
    this.index.insert(slot, key);
    this.idle?.restart(slot, this.clock);
    this.open(slot, packet, false);
  }

  private takeStep(step: Step, slot: number, packet: Packet, backward: boolean, expired: boolean): void {
    if (step === Step.discard) {
      this.counters.droppedPackets++;
    } else if (step === Step.continue || step === Step.restart) {
      this.report(slot, expired ? EndReason.timeout : EndReason.replaced);
      this.queues.remove(slot);
      this.open(slot, packet, step === Step.continue);
    } else {
      this.accumulator.add(slot * FLOW_FIELDS, packet, backward, false);
      if (step === Step.addAndClose) this.close(slot, packet);
      else this.end(slot, packet.tcpFlags & TcpFlag.fin ? EndReason.fin : EndReason.reset);
    }
  }

  private takeSlot(): number {
    if (this.freeSlots.length === 0 && this.usedSlots === this.capacity) {
      const slot = this.leastNeededSlot();
      if (!(this.fields[slot * FLOW_FIELDS + Flow.state] & (State.reported | State.closed))) this.counters.evicted++;
      this.end(slot, EndReason.evicted);
    }
    return this.freeSlots.pop() ?? this.usedSlots++;
  }

  /** One-packet flows go before conversations, so a flood of forged sources does not break up real traffic. */
  private leastNeededSlot(): number {
    const { queues } = this;
    const finished = queues.oldest(queues.sizes[Queue.reported] > 0 ? Queue.reported : Queue.closed);
    if (finished >= 0) return finished;
    while (queues.sizes[Queue.spared] < this.capacity / 2) {
      const slot = queues.oldest(Queue.open);
      if (packetCount(this.fields, slot * FLOW_FIELDS) === 1) return slot;
      queues.move(slot, Queue.spared);
    }
    return queues.oldest(Queue.spared);
  }

  private open(slot: number, packet: Packet, continues: boolean): void {
    const { fields, profile } = this;
    const { reversed } = this.index;
    const at = slot * FLOW_FIELDS;
    const flipped = continues ? (fields[at + Flow.state] & State.flipped) !== 0 : reversed !== this.isReply(packet);
    const oneSided = profile.loopback !== "by-port" && isSelfAddressed(packet);
    const connection = continues ? fields[at + Flow.connection] : this.connections++;
    const elapsed = Math.max(profile.negativeGaps ? -Infinity : 0, packet.time - fields[at + Flow.start]);
    const earlierTime = continues ? fields[at + Flow.earlierTime] + elapsed : 0;
    this.accumulator.open(at, packet);
    fields[at + Flow.state] = (flipped ? State.flipped : 0) | (oneSided ? State.oneSided : 0);
    fields[at + Flow.connection] = connection;
    fields[at + Flow.earlierTime] = earlierTime;
    this.due[slot] = this.clock + profile.flowTimeout + GRACE;
    this.queues.push(Queue.open, slot);
    this.accumulator.add(at, packet, reversed !== flipped && !oneSided && !profile.continuesForward, true);
  }

  private isReply({ protocol, tcpFlags, sourcePort, destinationPort }: Packet): boolean {
    const { reversedBy } = this.profile;
    if (protocol !== Protocol.tcp || reversedBy === "nothing") return false;
    if (tcpFlags & TcpFlag.syn) return (tcpFlags & SYN_ACK) === SYN_ACK;
    const fromServer = sourcePort < FIRST_UNPRIVILEGED_PORT && destinationPort >= FIRST_UNPRIVILEGED_PORT;
    return fromServer && reversedBy === "syn-ack-or-port";
  }

  private close(slot: number, packet: Packet): void {
    const at = slot * FLOW_FIELDS;
    this.fields[at + Flow.state] |= State.closed;
    this.fields[at + Flow.closed] = packet.time;
    this.due[slot] = this.clock + LINGER + GRACE;
    this.queues.move(slot, Queue.closed);
  }

  private end(slot: number, reason: EndReason): void {
    this.report(slot, reason);
    this.free(slot);
  }

  private free(slot: number): void {
    this.queues.remove(slot);
    this.index.remove(slot);
    this.freeSlots.push(slot);
  }

  /** Gives the flow's record, once. A closed connection's reason is how it closed, whatever let its row out. */
  private report(slot: number, reason: EndReason): void {
    const { fields, profile } = this;
    const at = slot * FLOW_FIELDS;
    const state = fields[at + Flow.state];
    if (state & State.reported) return;
    fields[at + Flow.state] = state | State.reported;
    this.accumulator.finish(at);
    if (!profile.keepsLonePackets && packetCount(fields, at) === 1) {
      this.counters.droppedPackets++;
      return;
    }
    const bothFins = fields[at + Flow.forward + Side.fin] > 0 && fields[at + Flow.backward + Side.fin] > 0;
    fields[at + Flow.endReason] = state & State.closed ? (bothFins ? EndReason.fin : EndReason.reset) : reason;
    this.copyKey(slot, (state & State.flipped) !== 0);
    this.counters.flows++;
    this.onFlow(this.records, at);
  }

  private copyKey(slot: number, flipped: boolean): void {
    const { fields, words } = this.records;
    const { keys } = this.index;
    const key = slot * KEY_WORDS;
    const at = slot * FLOW_FIELDS;
    for (let word = 0; word < ADDRESS_WORDS; word++) {
      words[addressesAt(at) + SOURCE + word] = keys[key + (flipped ? DESTINATION : SOURCE) + word];
      words[addressesAt(at) + DESTINATION + word] = keys[key + (flipped ? SOURCE : DESTINATION) + word];
    }
    const protocol = keys[key + KEY_PROTOCOL] & 255;
    const ports = isIcmp(protocol) ? 0 : keys[key + KEY_PORTS];
    fields[at + Flow.protocol] = protocol;
    fields[at + Flow.sourcePort] = flipped ? ports & 0xffff : ports >>> 16;
    fields[at + Flow.destinationPort] = flipped ? ports >>> 16 : ports & 0xffff;
  }
}
