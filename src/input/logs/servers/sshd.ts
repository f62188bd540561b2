import { BoundedMap } from "../../../core/bounded-map.ts";
import { type Login, THIS_SERVER } from "../../messages/message.ts";
import { addressIn } from "../address-texts.ts";
import { loggedEnds } from "../logged-ends.ts";
import { portIn } from "../values.ts";
import { type LoginServer, loggedLogin, MOST_CONNECTIONS } from "./login-server.ts";

const PROGRAM = /^(?:\/usr\/s?bin\/)?sshd(?:-session|-auth)?$/;
const DEFAULT_PORT = 22;

// A user name can be any text, such as "x from 192.0.2.1 port 1 ssh2". So each pattern holds to the end of the line,
// where sshd itself has the last word. Lines that end in a client's text are not used.
const USER = "(?<unknown>(?:invalid|illegal) user )?(?<user>[^]*)";
const PEER = String.raw`(?<address>[\da-fA-F.:]+)(?:%\S+)? port (?<port>\d+)`;
const FAILED = new RegExp(
  String.raw`^Failed (?<how>password|keyboard-interactive\S*) for ${USER} from ${PEER}(?: ssh2)?$`,
);
const FAILED_IN_PAM = new RegExp(String.raw`^error: PAM: [^:]{1,60}? for ${USER} from (?<address>[\da-fA-F.:]+)$`);
const GAVE_UP = new RegExp(
  String.raw`^(?:Connection (?:closed|reset) by|Disconnected from) (?:authenticating|invalid) user (?<user>[^]*) ${PEER} \[preauth\]$`,
);
const RAN_OUT = new RegExp(
  String.raw`^error: maximum authentication attempts exceeded for ${USER} from ${PEER} ssh2 \[preauth\]$`,
);
/** The name is a real account's, so the first address is sshd's. */
const ACCEPTED = new RegExp(String.raw`^Accepted (?<how>\S+) for (?<user>[^]*?) from ${PEER}`);
const CONNECTED = new RegExp(String.raw`^Connection from ${PEER} on (?<server>[\da-fA-F.:]+) port (?<serverPort>\d+)`);
const LISTENING = /^Server listening on \S+ port (\d+)\.$/;

interface Connection {
  server: string;
  serverPort: number;
  /** A failure has been told, so its end tells nothing new. */
  failed: boolean;
  /** PAM has told of a failure that sshd may tell again. */
  toldByPam: boolean;
  /** A password has just been refused. Many clients then give the same one at a prompt. */
  mayResend: boolean;
}

class SshdLog {
  /** By host and process. */
  private readonly connections = new BoundedMap<string, Connection>(MOST_CONNECTIONS);
  private port = DEFAULT_PORT;

  loginIn(time: number, process: string, message: string): Login | undefined {
    const attempt = FAILED.exec(message) ?? FAILED_IN_PAM.exec(message) ?? ACCEPTED.exec(message);
    const {
      user,
      address = "",
      port,
      how,
      unknown,
    } = (attempt ?? GAVE_UP.exec(message) ?? RAN_OUT.exec(message))?.groups ?? {};
    const client = addressIn(address);
    if (!client) return void this.notePlace(process, message);
    const connection = this.connectionOf(process);
    const repeatsPam = connection.toldByPam && how?.startsWith("keyboard-interactive");
    const isResent = connection.mayResend && how !== "password";
    const isNews = attempt ? !repeatsPam && !isResent : !connection.failed;
    const succeeded = message.startsWith("Accepted");
    connection.toldByPam = attempt !== null && how === undefined;
    connection.mayResend = how === "password";
    connection.failed = true;
    if (succeeded || GAVE_UP.test(message)) this.connections.delete(process);
    if (!isNews && !succeeded) return undefined;
    const ends = loggedEnds(client, portIn(Number(port)), connection.serverPort, connection.server);
    return {
      ...loggedLogin(time, ends, "ssh", user, succeeded),
      method: !attempt || how === "publickey" ? "key" : "password",
      ...(attempt && unknown && { noSuchUser: true }),
    };
  }

  private connectionOf(process: string): Connection {
    return this.connections.use(process, () => ({
      server: THIS_SERVER,
      serverPort: this.port,
      failed: false,
      toldByPam: false,
      mayResend: false,
    }));
  }

  private notePlace(process: string, message: string): void {
    this.port = portIn(Number(LISTENING.exec(message)?.[1])) || this.port;
    const { server, serverPort } = CONNECTED.exec(message)?.groups ?? {};
    if (!server) return;
    this.connections.delete(process);
    Object.assign(this.connectionOf(process), {
      server: addressIn(server) ?? THIS_SERVER,
      serverPort: portIn(Number(serverPort)),
    });
  }
}

/** OpenSSH, at its default level or a more verbose one. */
export const SSHD: LoginServer = {
  program: PROGRAM,
  wrote: (command, isRoot) => isRoot && PROGRAM.test(command),
  open() {
    const log = new SshdLog();
    return (time, process, message) => {
      const login = log.loginIn(time, process, message);
      return login ? [login] : [];
    };
  },
};
