import { type Packet, TcpFlag } from "../packet.ts";
import type { CaptureSummary } from "../summary.ts";
import { DuplicateFilter } from "./duplicates.ts";
import { HandshakeSkew } from "./handshake-skew.ts";
import { SecondClock } from "./second-clock.ts";

/** Undoes what the way of capturing did to the traffic: copies, and a second clock. */
export class Mirror {
  private readonly clock = new SecondClock();
  private readonly skew = new HandshakeSkew();
  private readonly duplicates: DuplicateFilter;

  constructor(onPacket: (packet: Packet) => void) {
    this.duplicates = new DuplicateFilter(onPacket);
  }

  add(packet: Packet): void {
    this.clock.align(packet);
    if (packet.tcpFlags & TcpFlag.syn) this.skew.add(packet);
    this.duplicates.add(packet);
  }

  /** Call when the input ends or falls silent. */
  flush(): void {
    this.duplicates.flush();
  }

  /** The summary of what came out, given that of what went in. */
  amend<Summary extends CaptureSummary>(summary: Summary): Summary {
    const { duplicates, clock, skew } = this;
    return {
      ...summary,
      packets: summary.packets - duplicates.packets,
      bytes: summary.bytes - duplicates.bytes,
      ...(duplicates.packets > 0 && { duplicatePackets: duplicates.packets }),
      ...(clock.realigned > 0 && { realignedPackets: clock.realigned }),
      ...(skew.seconds > 0 && { clockSkewSeconds: skew.seconds }),
    };
  }
}
