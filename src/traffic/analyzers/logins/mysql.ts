import { type AppProtocol, Claim, type Connection, type Sender } from "../analyzer.ts";
import type { Cursor } from "../cursor.ts";
import { FramedAnalyzer } from "./framed-analyzer.ts";
import { credentials, UNSEEN } from "./login-analyzer.ts";

const HEADER_BYTES = 4;
const PROTOCOL_VERSION = 10;
const [OK, ERROR] = [0x00, 0xff];
enum Capability {
  protocol41 = 0x200,
  tls = 0x800,
}
/** What stands between the capabilities and the user's name, since version 4.1 and before it. */
const FILLER = { now: 30, old: 3 };
/** Access denied: with a password, without one, and to an account that too many wrong ones have locked. */
const DENIALS = [1045, 1698, 3955, 4150];

class MysqlAnalyzer extends FramedAnalyzer {
  private hasResponded = false;

  constructor(connection: Connection) {
    super(connection, "mysql");
  }

  protected measure(header: Cursor): number {
    return HEADER_BYTES + header.littleEndian(3);
  }

  protected takeMessage(message: Cursor, { isClient, time }: Sender): void {
    const sequence = message.skip(3).byte();
    if (isClient) {
      if (!this.hasResponded) this.takeResponse(message, time);
      return;
    }
    const kind = message.byte();
    if (sequence === 0 || (kind !== OK && kind !== ERROR)) return;
    const tried = this.take() ?? UNSEEN;
    if (kind === OK) this.report(tried, "succeeded", time);
    else if (DENIALS.includes(message.littleEndian(2))) this.report(tried, "failed", time);
    this.connection.stop();
  }

  private takeResponse(message: Cursor, time: number): void {
    this.hasResponded = true;
    const capabilities = message.littleEndian(2);
    message.skip(capabilities & Capability.protocol41 ? FILLER.now : FILLER.old);
    if (capabilities & Capability.tls && message.left <= 0) this.connection.handOver();
    else this.begin(credentials(message.terminatedText()), time);
  }
}

export const MYSQL: AppProtocol = {
  name: "mysql",
  gives: "login",
  /** The greeting is a short packet numbered 0, with the protocol's version and then the server's as text. */
  recognise(bytes, at, end, fromClient) {
    if (fromClient) return Claim.no;
    if (end - at < 8) return Claim.maybe;
    const isGreeting = (bytes[at + 1] | bytes[at + 2] | bytes[at + 3]) === 0 && bytes[at + 4] === PROTOCOL_VERSION;
    return isGreeting && bytes[at + 5] >> 4 === 3 ? Claim.server : Claim.no;
  },
  open: (connection) => new MysqlAnalyzer(connection),
};
