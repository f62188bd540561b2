import { Protocol, TcpFlag } from "weir-ids";
import type { Endpoint, Host, Scene, SentPacket } from "./scene.ts";

const { syn, ack, psh, fin, rst } = TcpFlag;
const SEGMENT = 1448;
export const HTTP_GET = "GET /index.html HTTP/1.1";
export const HTTP_OK = "HTTP/1.1 200 OK";
const TLS_HELLO = "\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03\x00";
const TLS_FINISHED = "\x14\x03\x03\x00\x01\x01\x17\x03\x03\x00\x45\x00";
const TLS_DATA = "\x17\x03\x03\x00\x40\x00\x00\x00\x00\x00\x00\x00";

export interface Path {
  roundTrip: number;
  /** Bytes a second. */
  speed?: number;
  /** How many data segments each acknowledgement covers. */
  ackEvery?: number;
}

/** One TCP connection, written step by step from its handshake. */
export class Connection {
  private readonly ends: readonly [Endpoint, Endpoint];
  private readonly sequences: [number, number];
  private encrypted = false;

  constructor(
    private readonly scene: Scene,
    client: Host,
    server: Endpoint,
    public time: number,
    private readonly path: Path,
  ) {
    this.ends = [scene.client(client), server];
    this.sequences = [scene.random.int32(), scene.random.int32()];
    this.segment(0, syn);
    this.wait(path.roundTrip / 2).segment(1, syn | ack);
    this.wait(path.roundTrip / 2).segment(0, ack);
  }

  wait(seconds: number): this {
    this.time += seconds;
    return this;
  }

  startTls(): this {
    this.request(this.scene.pick([250, 517, 517, 1800]), TLS_HELLO).respond(this.scene.pick([160, 2900, 4400]));
    this.request(80, TLS_FINISHED).respond(this.scene.pick([51, 290, 580]), TLS_FINISHED);
    this.encrypted = true;
    return this;
  }

  request(size: number, text?: string): this {
    return this.transfer(0, size, text);
  }

  respond(size: number, text?: string): this {
    return this.transfer(1, size, text);
  }

  /** One request and its response. */
  fetch(requestSize: number, responseSize: number): this {
    return this.request(requestSize, HTTP_GET).respond(responseSize, HTTP_OK);
  }

  close(): void {
    const first = this.scene.random.below(2);
    this.segment(first, fin | ack);
    this.wait(this.path.roundTrip / 2).segment(1 - first, fin | ack);
    this.wait(this.path.roundTrip / 2).segment(first, ack);
  }

  reset(): void {
    this.segment(0, rst | ack);
  }

  /** A probe with no payload, and its answer. */
  keepAlive(): this {
    this.segment(0, ack);
    return this.wait(this.path.roundTrip / 2).segment(1, ack);
  }

  private transfer(side: number, size: number, text?: string): this {
    const { roundTrip, speed = 1e7, ackEvery = 2 } = this.path;
    for (let sent = 0, count = 1; sent < size; sent += SEGMENT, count++) {
      const part = Math.min(SEGMENT, size - sent);
      const start = this.encrypted ? TLS_DATA : text;
      this.wait(part / speed).segment(side, psh | ack, part, sent === 0 ? start : undefined);
      const last = sent + part === size;
      if (count % ackEvery === 0 || (last && ackEvery <= 2)) this.segment(1 - side, ack);
    }
    return this.wait(roundTrip / 2);
  }

  private segment(side: number, flags: number, size = 0, text?: string): this {
    const { ends, sequences, time } = this;
    const [sequence, acknowledgement] = [sequences[side], flags & ack ? sequences[1 - side] : 0];
    this.scene.send({
      time,
      from: ends[side],
      to: ends[1 - side],
      protocol: Protocol.tcp,
      flags,
      size,
      text,
      sequence,
      acknowledgement,
    });
    sequences[side] = (sequence + size + (flags & (syn | fin) ? 1 : 0)) | 0;
    return this;
  }
}

export function randomPath(scene: Scene): Path {
  return { roundTrip: scene.scale(0.0003, 0.2), speed: scene.scale(5e5, 1e8), ackEvery: scene.pick([1, 2, 2, 4, 10]) };
}

export interface WebService extends Endpoint {
  readonly tls: boolean;
}

export function webService(scene: Scene, host: Host): WebService {
  const port = scene.pick([80, 80, 80, 443, 443, 443, 8080, scene.whole(1025, 60_000)]);
  return { host, port, tls: port === 443 };
}

export function connectWeb(scene: Scene, client: Host, service: WebService, time: number, path: Path): Connection {
  const connection = new Connection(scene, client, service, time, path);
  return service.tls ? connection.startTls() : connection;
}

/** A connection attempt that the server refuses, or ignores so that the client tries again. */
export function failToConnect(scene: Scene, client: Host, server: Endpoint, time: number, refused: boolean): void {
  const from = scene.client(client);
  const tries = refused ? scene.pick([1, 1, 3]) : 2 + scene.random.below(5);
  for (let attempt = 0; attempt < tries; attempt++) {
    const at = time + (refused ? attempt / 2 : 2 ** attempt - 1);
    scene.tcp(at, from, server, syn);
    if (refused) scene.tcp(at + 0.001, server, from, rst | ack);
  }
}

/** Refuses datagrams as Linux does: the first six, and then one a second. */
export function closedPort(scene: Scene): (packet: SentPacket) => void {
  let next = Number.NEGATIVE_INFINITY;
  return (packet) => {
    if (packet.time < next) return;
    scene.refuse(packet, 0.0001);
    next = Math.max(next, packet.time - 5) + 1;
  };
}
