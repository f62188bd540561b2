import type { Packet } from "../../capture/packet.ts";
import { mix32 } from "../../core/random.ts";

const BUCKETS = 1 << 19;
const WAYS = 8;

/** Fingerprints of the last few million TCP segments. A full bucket forgets its oldest. */
export class SeenSegments {
  private readonly fingerprints = new Int32Array(BUCKETS * WAYS);

  /** Notes the segment, and says whether this sender has sent one like it. */
  repeats(sender: number, { tcpSequence, tcpAcknowledgement, tcpWindow, payloadLength }: Packet): boolean {
    const { fingerprints } = this;
    const sizes = (payloadLength << 16) ^ tcpWindow;
    const first =
      (mix32(mix32(mix32(mix32(sender) ^ tcpSequence) ^ tcpAcknowledgement) ^ sizes) & (BUCKETS - 1)) * WAYS;
    const fingerprint = mix32(mix32(mix32(mix32(sizes) + tcpAcknowledgement) + tcpSequence) + sender) || 1;
    for (let way = 0; way < WAYS; way++) if (fingerprints[first + way] === fingerprint) return true;
    for (let way = WAYS - 1; way > 0; way--) fingerprints[first + way] = fingerprints[first + way - 1];
    fingerprints[first] = fingerprint;
    return false;
  }
}
