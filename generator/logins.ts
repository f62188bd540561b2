import type { Connection } from "./connection.ts";
import type { Scene } from "./scene.ts";

/** How a login service greets, and what one try at a password looks like. */
export interface LoginProtocol {
  readonly port: number;
  greet(connection: Connection): void;
  attempt(connection: Connection, delay: number, accepted: boolean): void;
}

const line = (text: string): [number, string] => [text.length + 2, `${text}\r\n`];

const SSH = { offer: 20, newKeys: 21, exchange: 30, reply: 31 };

/** A packet of the key exchange, in whole blocks of eight bytes: its length, that of its padding, and its type. */
function sshPacket(type: number, bytes: number): [number, string] {
  const size = bytes & -8;
  return [size, String.fromCharCode(0, 0, (size - 4) >> 8, (size - 4) & 255, 4, type)];
}

export function ssh(scene: Scene, client = "client_1.0"): LoginProtocol {
  const [keys, hostKey, leastRequest] = [scene.whole(500, 1400), scene.whole(300, 1400), scene.pick([76, 84])];
  return {
    port: scene.pick([22, 22, 22, 2222, scene.whole(200, 60_000)]),
    greet(connection) {
      connection.request(...line(`SSH-2.0-${client}`)).respond(...line("SSH-2.0-server_1.0"));
      connection.request(...sshPacket(SSH.offer, keys)).respond(...sshPacket(SSH.offer, 1000));
      connection.request(...sshPacket(SSH.exchange, 48)).respond(...sshPacket(SSH.reply, hostKey));
      connection.respond(...sshPacket(SSH.newKeys, 16)).request(...sshPacket(SSH.newKeys, 16));
      // From here on only sizes show: the service is accepted, and the client asks which methods the server takes.
      connection.request(44).respond(44).request(60).respond(52);
    },
    attempt: (connection, delay, accepted) =>
      connection
        .request(leastRequest + (accepted ? 0 : 8 * scene.random.below(3)))
        .wait(delay)
        .respond(accepted ? 28 : 52),
  };
}

const FTP = { ready: "220 FTP ready", more: "331 Password required", yes: "230 Logged in", no: "530 Login incorrect" };
const POP3 = { ready: "+OK POP3 ready", more: "+OK", yes: "+OK Logged in", no: "-ERR Authentication failed" };

/** FTP or POP3, which take a name and a password in the clear. */
export function plainLogin(scene: Scene, port = scene.pick([21, 21, 21, 110])): LoginProtocol {
  const replies = port === 110 ? POP3 : FTP;
  return {
    port,
    greet: (connection) => connection.respond(...line(replies.ready)),
    attempt(connection, delay, accepted) {
      const password = accepted ? "right" : scene.random.below(1e9).toString(36);
      connection.request(...line("USER admin")).respond(...line(replies.more));
      connection.request(...line(`PASS ${password}`)).wait(delay);
      connection.respond(...line(accepted ? replies.yes : replies.no));
    },
  };
}

/** Services whose logins show only as a few small turns, such as RDP, SMB and databases. */
function opaqueLogin(scene: Scene): LoginProtocol {
  const [port, tls] = scene.pick([
    [23, false],
    [143, false],
    [445, false],
    [1433, false],
    [3306, false],
    [5432, false],
    [5900, false],
    [3389, true],
    [993, true],
  ] as const);
  const [hello, request, response] = [scene.whole(12, 200), scene.whole(16, 600), scene.whole(12, 120)];
  return {
    port,
    greet: (connection) => (tls ? connection.startTls() : connection.respond(hello)),
    attempt: (connection, delay) => connection.request(scene.around(request, 0.03)).wait(delay).respond(response),
  };
}

export function anyLogin(scene: Scene): LoginProtocol {
  return scene.pick([ssh, ssh, ssh, plainLogin, plainLogin, opaqueLogin])(scene);
}
