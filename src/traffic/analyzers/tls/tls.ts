import { Analyzer, type AppProtocol, Claim, type Sender } from "../analyzer.ts";
import { NO_BYTES, uint16 } from "../bytes.ts";
import { CLIENT_HELLO, serverNameIn, Unread } from "./client-hello.ts";

const [CHANGE_CIPHER, HANDSHAKE, APPLICATION_DATA] = [20, 22, 23];
const RECORD_HEADER = 5;
const LONGEST_RECORD = (1 << 14) + 2048;
const LONGEST_HELLO = 1 << 14;

class TlsAnalyzer extends Analyzer {
  /** The contents of the records so far, where the hello spans several. */
  private earlier = NO_BYTES;

  read(bytes: Uint8Array, at: number, end: number, from: Sender): number {
    if (!from.isClient) return end;
    if (end - at < RECORD_HEADER) return at;
    const [start, next] = [at + RECORD_HEADER, at + RECORD_HEADER + uint16(bytes, at + 3)];
    const { connection, earlier } = this;
    const joined =
      earlier.length > 0 && new Uint8Array(Buffer.concat([earlier, bytes.subarray(start, Math.min(next, end))]));
    const name = joined ? serverNameIn(joined, 0, joined.length) : serverNameIn(bytes, start, Math.min(next, end));
    if (name === Unread.malformed || bytes[at] !== HANDSHAKE || earlier.length > LONGEST_HELLO) connection.reject();
    else if (name !== Unread.incomplete || (next > end && from.isCut)) {
      const serverName = name === Unread.incomplete ? "" : name;
      connection.sink.emit({ type: "tls", time: from.time, ends: connection.ends, serverName });
      connection.stop();
    } else if (next > end) return at;
    else {
      this.earlier = joined || new Uint8Array(bytes.subarray(start, next));
      connection.hold(next - start);
    }
    return next;
  }

  override lose(_length: number, from: Sender): void {
    if (from.isClient) this.connection.stop();
  }
}

export const TLS: AppProtocol = {
  name: "tls",
  gives: "tls",
  recurs: true,
  recognise(bytes, at, end) {
    const type = bytes[at];
    if (type < CHANGE_CIPHER || type > APPLICATION_DATA || (end - at > 1 && bytes[at + 1] !== 3)) return Claim.no;
    if (end - at <= RECORD_HEADER) return Claim.maybe;
    if (bytes[at + 2] > 4 || uint16(bytes, at + 3) > LONGEST_RECORD) return Claim.no;
    return type === HANDSHAKE && bytes[at + RECORD_HEADER] === CLIENT_HELLO ? Claim.client : Claim.opaque;
  },
  open: (connection) => new TlsAnalyzer(connection),
};
