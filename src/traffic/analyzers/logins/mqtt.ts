import { type AppProtocol, Claim, type Connection, type Sender } from "../analyzer.ts";
import { Cursor } from "../cursor.ts";
import { claimBy } from "../recognise.ts";
import { FramedAnalyzer } from "./framed-analyzer.ts";
import { credentials } from "./login-analyzer.ts";

const [CONNECT, CONNACK] = [0x10, 0x20];
enum Flag {
  will = 0x04,
  password = 0x40,
  user = 0x80,
}
const WITH_PROPERTIES = 5;
/** "Bad user name or password" and "not authorised", in version 3 and in version 5. */
const REFUSALS = [4, 5, 0x86, 0x87];

function variableNumber(cursor: Cursor): number {
  let value = 0;
  for (let shift = 0, byte = 0x80; byte & 0x80 && shift < 28; shift += 7) {
    byte = cursor.byte();
    value |= (byte & 0x7f) << shift;
  }
  return value;
}

const counted = (cursor: Cursor): string => cursor.text(cursor.number(2));

class MqttAnalyzer extends FramedAnalyzer {
  constructor(connection: Connection) {
    super(connection, "mqtt");
  }

  protected measure(header: Cursor): number {
    const { at } = header;
    return variableNumber(header.skip(1)) + header.at - at;
  }

  protected takeMessage(message: Cursor, { isClient, time }: Sender): void {
    const type = message.byte();
    variableNumber(message);
    if (isClient && type === CONNECT) this.takeConnect(message, time);
    if (isClient || type !== CONNACK) return;
    const code = message.skip(1).byte();
    this.settle(code === 0 ? "succeeded" : REFUSALS.includes(code) ? "failed" : undefined, time);
    this.connection.stop();
  }

  private takeConnect(message: Cursor, time: number): void {
    counted(message);
    const hasProperties = (message.byte() & 0x7f) >= WITH_PROPERTIES;
    const flags = message.byte();
    message.skip(2);
    if (hasProperties) message.part(variableNumber(message));
    counted(message);
    if (flags & Flag.will) {
      if (hasProperties) message.part(variableNumber(message));
      counted(message);
      counted(message);
    }
    const user = flags & Flag.user ? counted(message) : "";
    const password = flags & Flag.password ? counted(message) : "";
    // A name that stands alone is often a token.
    if (password !== "") this.begin(credentials(user, password), time);
    else if (flags & Flag.user) this.begin(credentials("", user), time);
  }
}

export const MQTT: AppProtocol = {
  name: "mqtt",
  gives: "login",
  recognise(bytes, at, end, fromClient) {
    if (bytes[at] !== CONNECT || !fromClient) return Claim.no;
    const header = new Cursor(bytes, at + 1, end);
    variableNumber(header);
    return (
      claimBy("\0\x04mqtt", bytes, header.at, end, Claim.client) ||
      claimBy("\0\x06mqisdp", bytes, header.at, end, Claim.client)
    );
  },
  open: (connection) => new MqttAnalyzer(connection),
};
