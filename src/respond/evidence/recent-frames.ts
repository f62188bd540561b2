import type { Frame } from "../../input/packets/frame-sink.ts";
import type { PacketHeaders } from "./incident-traffic.ts";

const MOST_FRAMES = 1 << 17;
const ROOM_BYTES = 1 << 25;
const MOST_FRAME_BYTES = 1 << 16;

enum Word {
  /** After the two addresses. */
  protocol = 8,
  sourcePort,
  destinationPort,
  tcpFlags,
  linkType,
  length,
  wireLength,
  count,
}

/** The latest frames, since an attack is recognised only after some of it has gone by. */
export class RecentFrames {
  private readonly words = new Int32Array(MOST_FRAMES * Word.count);
  private readonly times = new Float64Array(MOST_FRAMES);
  /** Counted over all bytes that were ever added, so that an overwritten frame is plain to see. */
  private readonly places = new Float64Array(MOST_FRAMES);
  /** A frame that starts near the end runs on past it. */
  private readonly room = new Uint8Array(ROOM_BYTES + MOST_FRAME_BYTES);
  private frames = 0;
  private bytes = 0;

  add(packet: PacketHeaders, { bytes, linkType, wireLength }: Frame): void {
    const { words } = this;
    const slot = this.frames++ % MOST_FRAMES;
    const at = slot * Word.count;
    const kept = bytes.length > MOST_FRAME_BYTES ? bytes.subarray(0, MOST_FRAME_BYTES) : bytes;
    for (let word = 0; word < Word.protocol; word++) words[at + word] = packet.addresses[word];
    words[at + Word.protocol] = packet.protocol;
    words[at + Word.sourcePort] = packet.sourcePort;
    words[at + Word.destinationPort] = packet.destinationPort;
    words[at + Word.tcpFlags] = packet.tcpFlags;
    words[at + Word.linkType] = linkType;
    words[at + Word.length] = kept.length;
    words[at + Word.wireLength] = wireLength;
    this.times[slot] = packet.time;
    this.places[slot] = this.bytes;
    this.room.set(kept, this.bytes % ROOM_BYTES);
    this.bytes += kept.length;
  }

  /** Calls `take` with each frame that is `wanted`, oldest first, until it gives false. */
  search(wanted: (packet: PacketHeaders) => boolean, take: (frame: Frame, time: number) => boolean): void {
    const { words } = this;
    const addresses = new Int32Array(Word.protocol);
    const packet = { time: 0, addresses, protocol: 0, sourcePort: 0, destinationPort: 0, tcpFlags: 0 };
    for (let frame = Math.max(0, this.frames - MOST_FRAMES); frame < this.frames; frame++) {
      const slot = frame % MOST_FRAMES;
      const at = slot * Word.count;
      if (this.places[slot] < this.bytes - ROOM_BYTES) continue;
      for (let word = 0; word < Word.protocol; word++) addresses[word] = words[at + word];
      packet.time = this.times[slot];
      packet.protocol = words[at + Word.protocol];
      packet.sourcePort = words[at + Word.sourcePort];
      packet.destinationPort = words[at + Word.destinationPort];
      packet.tcpFlags = words[at + Word.tcpFlags];
      if (!wanted(packet)) continue;
      const start = this.places[slot] % ROOM_BYTES;
      const bytes = this.room.subarray(start, start + words[at + Word.length]);
      if (!take({ bytes, linkType: words[at + Word.linkType], wireLength: words[at + Word.wireLength] }, packet.time))
        return;
    }
  }
}
