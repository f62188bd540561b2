import { type AppProtocol, Claim, type Connection, type Sender } from "../analyzer.ts";
import { Cursor } from "../cursor.ts";
import { berLength, contents, INTEGER, integer, SEQUENCE } from "./ber.ts";
import { FramedAnalyzer } from "./framed-analyzer.ts";
import { credentials } from "./login-analyzer.ts";

enum Operation {
  bind = 0x60,
  bindResult = 0x61,
  search = 0x63,
  extended = 0x77,
  extendedResult = 0x78,
}
const OPENINGS = [Operation.bind, Operation.search, Operation.extended];
const SIMPLE = 0x80;
const START_TLS = "1.3.6.1.4.1.1466.20037";
const [SUCCESS, INVALID_CREDENTIALS] = [0, 49];

/** Reads on after a success, since applications check all their users' passwords over one connection. */
class LdapAnalyzer extends FramedAnalyzer {
  private tlsRequest = -1;

  constructor(connection: Connection) {
    super(connection, "ldap");
  }

  override read(bytes: Uint8Array, at: number, end: number, from: Sender): number {
    if (bytes[at] === SEQUENCE) return super.read(bytes, at, end, from);
    // SASL has begun to sign or seal the messages.
    this.connection.stop();
    return end;
  }

  protected measure(header: Cursor): number {
    const { at } = header;
    return berLength(header.skip(1)) + header.at - at;
  }

  protected takeMessage(whole: Cursor, { isClient, time }: Sender): void {
    const message = contents(whole);
    const id = integer(message);
    const operation = message.byte();
    const fields = message.part(berLength(message));
    if (isClient) {
      if (operation === Operation.bind) this.takeBind(fields, id, time);
      else if (operation === Operation.extended && contents(fields).text() === START_TLS) this.tlsRequest = id;
    } else if (operation === Operation.bindResult) {
      const result = integer(fields);
      this.settle(result === SUCCESS ? "succeeded" : result === INVALID_CREDENTIALS ? "failed" : undefined, time, id);
    } else if (operation === Operation.extendedResult && id === this.tlsRequest && integer(fields) === SUCCESS) {
      this.connection.handOver();
    }
  }

  /** A bind without a password is anonymous, whatever name it gives. */
  private takeBind(fields: Cursor, id: number, time: number): void {
    contents(fields);
    const name = contents(fields).text();
    const password = fields.byte() === SIMPLE ? fields.text(berLength(fields)) : "";
    if (password !== "") this.begin(credentials(name, password), time, id);
  }
}

export const LDAP: AppProtocol = {
  name: "ldap",
  gives: "login",
  recurs: true,
  recognise(bytes, at, end, fromClient) {
    if (bytes[at] !== SEQUENCE || !fromClient) return Claim.no;
    const message = new Cursor(bytes, at + 1, end);
    berLength(message);
    const [tag, idBytes] = [message.byte(), message.byte()];
    const operation = message.skip(Math.min(idBytes, 4)).byte();
    if (message.left < 0) return Claim.maybe;
    return tag === INTEGER && idBytes <= 4 && OPENINGS.includes(operation) ? Claim.client : Claim.no;
  },
  open: (connection) => new LdapAnalyzer(connection),
};
