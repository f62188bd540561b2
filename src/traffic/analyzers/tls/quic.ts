import type { Packet } from "../../../input/packets/packet.ts";
import { Analyzer, type AppProtocol, Claim, type Connection, type Sender } from "../analyzer.ts";
import { int32, NO_BYTES } from "../bytes.ts";
import { Cursor } from "../cursor.ts";
import { serverNameIn, Unread } from "./client-hello.ts";
import { InitialKeys, type QuicVersion, versionsOf } from "./quic-keys.ts";

const LONG_HEADER = 0x80;
/** The first byte and the version. */
const FIXED_BYTES = 5;
const LONGEST_HELLO = 1 << 14;
/** A hello takes a few packets, and a few more if some are lost. */
const MOST_PACKETS = 16;
/** A packet takes a hundred times as long to decrypt as to count, and is easily forged. */
const PACKETS_A_TICK = 1000;
enum Frame {
  padding = 0,
  ping = 1,
  ack = 2,
  ackWithCongestion = 3,
  crypto = 6,
}

function variableNumber(cursor: Cursor): number {
  const first = cursor.byte();
  const more = (1 << (first >> 6)) - 1;
  return (first & 0x3f) * 256 ** more + cursor.number(more);
}

/** Undefined unless the bytes begin an Initial packet. */
function initialVersions(bytes: Uint8Array, at: number, end: number): readonly QuicVersion[] | undefined {
  const versions = bytes[at] & LONG_HEADER && end - at > FIXED_BYTES ? versionsOf(int32(bytes, at + 1)) : undefined;
  return ((bytes[at] >> 4) & 3) === versions?.[0].initialType ? versions : undefined;
}

/** Gathers the hello from a client's Initial packets, in which its pieces may come in any order. */
class QuicAnalyzer extends Analyzer {
  private keys?: InitialKeys;
  private packets = 0;
  private hello = NO_BYTES;
  /** 1 for each byte of `hello` that has come. */
  private filled = NO_BYTES;

  constructor(
    connection: Connection,
    private readonly allowance: { packets: number },
  ) {
    super(connection);
  }

  read(bytes: Uint8Array, at: number, end: number, from: Sender): number {
    const { connection } = this;
    const versions = from.isClient ? initialVersions(bytes, at, end) : undefined;
    if (++this.packets > MOST_PACKETS || (versions && from.missing > 0)) connection.stop();
    else if (versions && --this.allowance.packets < 0) {
      connection.sink.counters.unreadQuicPackets++;
      connection.stop();
    } else if (versions) this.takeInitial(new Cursor(bytes, at, end), versions, from.time);
    return end;
  }

  private takeInitial(header: Cursor, versions: readonly QuicVersion[], time: number): void {
    const { bytes, at: start } = header;
    const id = header.part(header.skip(FIXED_BYTES).byte());
    header.part(header.byte());
    header.part(variableNumber(header));
    const body = header.part(variableNumber(header));
    if (header.left < 0) return;
    const packet = bytes.subarray(start, body.end);
    let frames = this.keys?.decrypt(packet, body.at - start);
    // The keys stay when the id changes, except after a server's Retry.
    for (let index = 0; !frames && index < versions.length; index++) {
      const keys = new InitialKeys(versions[index], bytes.subarray(id.at, id.end));
      frames = keys.decrypt(packet, body.at - start);
      if (frames) this.keys = keys;
    }
    if (!frames) return;
    this.takeFrames(new Cursor(frames, 0, frames.length));
    const hole = this.filled.indexOf(0);
    const serverName = serverNameIn(this.hello, 0, hole < 0 ? this.hello.length : hole);
    if (serverName === Unread.malformed) this.connection.reject();
    else if (serverName !== Unread.incomplete) {
      this.connection.sink.emit({ type: "tls", time, ends: this.connection.ends, serverName });
      this.connection.stop();
    }
  }

  private takeFrames(frames: Cursor): void {
    while (frames.left > 0) {
      const type = frames.byte();
      if (type === Frame.crypto) this.takePiece(variableNumber(frames), frames.part(variableNumber(frames)));
      else if (type === Frame.ack || type === Frame.ackWithCongestion) {
        variableNumber(frames);
        variableNumber(frames);
        let fields = 1 + 2 * variableNumber(frames) + (type === Frame.ack ? 0 : 3);
        while (fields-- > 0 && frames.left > 0) variableNumber(frames);
      } else if (type !== Frame.padding && type !== Frame.ping) return;
    }
  }

  private takePiece(offset: number, piece: Cursor): void {
    const end = offset + piece.left;
    if (end > LONGEST_HELLO || piece.left <= 0) return;
    if (end > this.hello.length) {
      const size = Math.max(2048, 2 ** Math.ceil(Math.log2(end)));
      const [hello, filled] = [new Uint8Array(size), new Uint8Array(size)];
      hello.set(this.hello);
      filled.set(this.filled);
      this.connection.hold(2 * (size - this.hello.length));
      [this.hello, this.filled] = [hello, filled];
    }
    this.hello.set(piece.bytes.subarray(piece.at, piece.end), offset);
    this.filled.fill(1, offset, end);
  }
}

export class Quic implements AppProtocol {
  readonly name = "quic";
  readonly gives = "tls";
  private readonly allowance = { packets: PACKETS_A_TICK };

  recogniseDatagram({ bytes, payloadOffset: at, payloadCaptured }: Packet): Claim {
    return initialVersions(bytes, at, at + payloadCaptured) ? Claim.client : Claim.no;
  }

  open(connection: Connection): Analyzer {
    return new QuicAnalyzer(connection, this.allowance);
  }

  advanceTo(): void {
    this.allowance.packets = PACKETS_A_TICK;
  }
}
