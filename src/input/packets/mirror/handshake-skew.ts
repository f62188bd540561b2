import { mix32 } from "../../../core/random.ts";
import { SECOND } from "../../../core/time.ts";
import { type Packet, TcpFlag } from "../packet.ts";

const SLOTS = 1 << 10;
/** No path takes this long, time after time. */
const LEAST_SKEW = 3 * SECOND;
const LONGEST_WAIT = 900 * SECOND;
const PROOF = 8;

/**
 * Measures how far apart the clocks of two directions are. Once such packets have been sorted by time, the only sign is
 * that every SYN and its answer are equally far apart.
 */
export class HandshakeSkew {
  /** 0 unless proved. */
  seconds = 0;
  /** The lowest bit says which of the two was seen. */
  private readonly keys = new Int32Array(SLOTS);
  private readonly times = new Float64Array(SLOTS).fill(Number.NEGATIVE_INFINITY);
  private delay = 0;
  private streak = 0;

  /** Takes the packets that have a SYN. */
  add(packet: Packet): void {
    const { keys, times } = this;
    const { time } = packet;
    const isAnswer = packet.tcpFlags & TcpFlag.ack ? 1 : 0;
    const sequence = isAnswer ? packet.tcpAcknowledgement - 1 : packet.tcpSequence;
    const hash = mix32(
      sequence ^ (((packet.sourcePort + packet.destinationPort) << 15) + packet.addresses[3] + packet.addresses[7]),
    );
    const key = (hash << 1) | isAnswer;
    const slot = hash & (SLOTS - 1);
    if (keys[slot] === (key ^ 1)) {
      this.note(Math.abs(time - times[slot]));
      keys[slot] = 0;
      times[slot] = Number.NEGATIVE_INFINITY;
    } else if (keys[slot] === key || Math.abs(time - times[slot]) > LONGEST_WAIT) {
      keys[slot] = key;
      times[slot] = time;
    }
  }

  private note(delay: number): void {
    this.streak = delay > LEAST_SKEW && Math.abs(delay - this.delay) < SECOND ? this.streak + 1 : 0;
    this.delay = delay;
    if (this.streak >= PROOF) this.seconds = Math.round(delay / SECOND);
  }
}
