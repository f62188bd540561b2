import { type AppProtocol, Claim, type Connection, type Sender } from "../analyzer.ts";
import { Cursor } from "../cursor.ts";
import { berLength, contents, field, integer, SEQUENCE } from "./ber.ts";
import { FramedAnalyzer } from "./framed-analyzer.ts";
import { type Credentials, credentials } from "./login-analyzer.ts";

const [AS_REQUEST, AS_REPLY, TGS_REQUEST, ERROR] = [0x6a, 0x6b, 0x6c, 0x7e];
const VERSION = 5;
const LONGEST_MESSAGE = 1 << 20;
/** Pre-authentication by an encrypted timestamp or challenge, or by SPAKE; and by a certificate. */
const BY_PASSWORD = [2, 138, 151];
const BY_KEY = [14, 16];
const UNKNOWN_PRINCIPAL = 6;
/** The account is locked or disabled, pre-authentication failed, or it could not be decrypted. */
const REFUSALS = [18, 24, 31];

/** Each exchange is a request and its answer: over UDP a datagram each, and over TCP each after its length. */
class KerberosAnalyzer extends FramedAnalyzer {
  private user?: string;

  constructor(connection: Connection) {
    super(connection, "kerberos");
  }

  protected measure(header: Cursor): number {
    if (this.connection.isDatagram) return header.left;
    const length = header.number(4);
    return length > LONGEST_MESSAGE ? 0 : 4 + length;
  }

  protected takeMessage(message: Cursor, { isClient, time }: Sender): void {
    const type = message.skip(this.connection.isDatagram ? 0 : 4).byte();
    const fields = contents(message.part(berLength(message)));
    if (isClient) {
      if (type === AS_REQUEST) this.takeRequest(fields, time);
      return;
    }
    const { user } = this;
    if (user === undefined) return;
    this.user = undefined;
    const tried = this.take();
    const code = type === ERROR ? integer(field(fields, 6)) : 0;
    // Without pre-authentication anyone gets a reply, and only the client learns whether its password opens it.
    if (type === AS_REPLY) this.report(tried ?? credentials(user), tried ? "succeeded" : "not-visible", time);
    else if (code === UNKNOWN_PRINCIPAL) this.report(tried ?? credentials(user, undefined, "unknown"), "failed", time);
    else if (REFUSALS.includes(code)) this.report(tried, "failed", time);
  }

  private takeRequest(fields: Cursor, time: number): void {
    let method: Credentials["method"] | undefined;
    for (const list = contents(field(fields, 3)); list.left > 0; ) {
      const type = integer(field(contents(list), 1));
      if (BY_PASSWORD.includes(type)) method = "password";
      else if (BY_KEY.includes(type)) method = "key";
    }
    const name = contents(field(contents(field(fields, 4)), 1));
    const parts: string[] = [];
    for (const list = contents(field(name, 1)); list.left > 0; ) parts.push(contents(list).text());
    this.user = credentials(parts.join("/")).user;
    // A datagram may be sent again.
    this.take();
    if (method) this.begin(credentials(this.user, undefined, method), time);
  }
}

function recognise(bytes: Uint8Array, at: number, end: number): Claim {
  if (at < end && bytes[at] !== AS_REQUEST && bytes[at] !== TGS_REQUEST) return Claim.no;
  const message = new Cursor(bytes, at + 1, end);
  berLength(message);
  const isSequence = message.byte() === SEQUENCE;
  berLength(message);
  const version = message.number(5);
  if (message.left < 0) return Claim.maybe;
  return isSequence && version === 0xa103020100 + VERSION ? Claim.client : Claim.no;
}

export const KERBEROS: AppProtocol = {
  name: "kerberos",
  gives: "login",
  recognise: (bytes, at, end, fromClient) => (fromClient && bytes[at] === 0 ? recognise(bytes, at + 4, end) : Claim.no),
  recogniseDatagram: ({ bytes, payloadOffset: at, payloadCaptured }) =>
    recognise(bytes, at, at + payloadCaptured) === Claim.client ? Claim.client : Claim.no,
  open: (connection) => new KerberosAnalyzer(connection),
};
