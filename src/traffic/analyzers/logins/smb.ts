import { type AppProtocol, Claim, type Connection, type Sender } from "../analyzer.ts";
import { Cursor } from "../cursor.ts";
import { claimBy } from "../recognise.ts";
import { FramedAnalyzer } from "./framed-analyzer.ts";
import { credentials, type Verdict } from "./login-analyzer.ts";
import { fromUtf16, ntlmUser } from "./ntlm.ts";

const NETBIOS_HEADER = 4;
const [SESSION_MESSAGE, SESSION_REQUEST] = [0x00, 0x81];
const [SMB1, SMB2] = [0xff534d42, 0xfe534d42];
const SESSION_SETUP = { smb1: 0x73, smb2: 1 };
/** How many words SMB1's request has when it holds the password's hashes itself, with no NTLM messages around them. */
const PLAIN_SETUP_WORDS = 13;
const UNICODE = 0x8000;
const GUEST = 1;
const PENDING = 0x103;
/** No such user, wrong password, logon failure, account disabled and locked out; and a bad password as DOS said it. */
const REFUSALS = [0xc0000064, 0xc000006a, 0xc000006d, 0xc0000072, 0xc0000234, 0x00020002];
/** A connection that has done this much since its last login is at work. */
const MOST_OTHER_MESSAGES = 64;

/** A server that lets a client in as its guest has not accepted the password, and may not have looked at it. */
function verdictOf(status: number, flags: number): Verdict {
  if (status === 0) return flags & GUEST ? "not-visible" : "succeeded";
  return REFUSALS.includes(status) ? "failed" : undefined;
}

/** A try's key is its message's id. A login by Kerberos was judged by another server, and is left out. */
class SmbAnalyzer extends FramedAnalyzer {
  private others = 0;

  constructor(connection: Connection) {
    super(connection, "smb");
  }

  protected measure(header: Cursor): number {
    return NETBIOS_HEADER + header.skip(1).number(3);
  }

  override lose(): void {
    this.connection.stop();
  }

  protected takeMessage({ bytes, at, end }: Cursor, from: Sender): void {
    const place = (offset: number): Cursor => new Cursor(bytes, at + NETBIOS_HEADER + offset, end);
    const version = place(0).number(4);
    const isSmb1 = version === SMB1 && place(4).byte() === SESSION_SETUP.smb1;
    if (!isSmb1 && !(version === SMB2 && place(12).littleEndian(2) === SESSION_SETUP.smb2)) {
      if (!from.isClient && ++this.others > MOST_OTHER_MESSAGES) this.connection.stop();
      return;
    }
    this.others = 0;
    const id = isSmb1 ? place(30).littleEndian(2) : place(24).littleEndian(4);
    if (from.isClient) {
      const user = isSmb1 && place(32).byte() === PLAIN_SETUP_WORDS ? plainUser(place) : ntlmUser(bytes, at, end);
      if (user) this.begin(credentials(user), from.time, id);
      return;
    }
    const status = place(isSmb1 ? 5 : 8).littleEndian(4);
    if (status !== PENDING) this.settle(verdictOf(status, place(isSmb1 ? 37 : 66).byte()), from.time, id);
  }
}

/** The name follows two hashes, and in UTF-16 starts at an even offset. */
function plainUser(place: (offset: number) => Cursor): string {
  const offset = 61 + place(47).littleEndian(2) + place(49).littleEndian(2);
  if (!(place(10).littleEndian(2) & UNICODE)) return place(offset).terminatedText();
  return fromUtf16(place(offset + (offset & 1)).text()).split("\0", 1)[0];
}

export const SMB: AppProtocol = {
  name: "smb",
  gives: "login",
  recognise(bytes, at, end, fromClient) {
    if (!fromClient) return Claim.no;
    // Over NetBIOS a session is first asked for, by two names of a fixed length.
    if (bytes[at] === SESSION_REQUEST) return claimBy("\x81\0\0d ", bytes, at, end, Claim.client);
    if (bytes[at] !== SESSION_MESSAGE) return Claim.no;
    const start = at + NETBIOS_HEADER;
    return claimBy("\xfesmb", bytes, start, end, Claim.client) || claimBy("\xffsmb", bytes, start, end, Claim.client);
  },
  open: (connection) => new SmbAnalyzer(connection),
};
