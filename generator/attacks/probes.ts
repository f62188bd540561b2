import { TcpFlag } from "weir-ids";
import { Connection } from "../connection.ts";
import { type Endpoint, type Host, member, neighbour, type Scene } from "../scene.ts";
import { portSequence } from "./floods.ts";

const { syn, ack, rst, fin, psh, urg } = TcpFlag;
const SWEPT_PORTS = [22, 23, 80, 443, 445, 3389, 8080, 1433, 5900, 53, 161, 123, 5060];

type Technique = "syn" | "connect" | "udp" | "ping" | "flags";
type PortState = "open" | "closed" | "filtered";

/** Returns a function that sends one probe, its retries, and whatever answers it. */
function prober(
  scene: Scene,
  scanner: Host,
  technique: Technique,
): (time: number, to: Endpoint, state: PortState) => void {
  const sourcePort = portSequence(scene, technique === "connect" ? 0 : 0.65);
  const [roundTrip, retries, freshRetry] = [scene.scale(0.0003, 0.1), scene.pick([0, 1, 1, 2]), scene.chance(0.6)];
  const flags = technique === "flags" ? scene.pick([ack, ack, fin, 0, fin | psh | urg]) : syn;
  const [size, refusing] = [scene.pick([0, 0, 0, 8, 56]), scene.pick([0.02, 1])];
  const sendOnce = (time: number, from: Endpoint, to: Endpoint, state: PortState): void => {
    const answered = time + roundTrip;
    if (technique === "ping") {
      scene.icmp(time, scanner, to.host, "echo", size);
      if (state !== "filtered") scene.icmp(answered, to.host, scanner, "echoReply", size);
    } else if (technique === "udp") {
      const packet = scene.udp(time, from, to, scene.chance(0.1) ? scene.whole(4, 100) : size);
      if (state === "open") scene.udp(answered, to, from, scene.whole(20, 400));
      else if (state === "closed" && scene.chance(refusing)) scene.refuse(packet, roundTrip);
    } else if (state === "open" && technique === "connect") {
      new Connection(scene, scanner, to, time, { roundTrip }).reset();
    } else {
      scene.tcp(time, from, to, flags);
      const accepted = state === "open" && flags === syn;
      if (state !== "filtered") scene.tcp(answered, to, from, accepted ? syn | ack : rst | ack);
      if (accepted) scene.tcp(answered + 0.0001, from, to, rst);
    }
  };
  return (time, to, state) => {
    const port = sourcePort();
    for (let attempt = 0; attempt <= (state === "filtered" ? retries : 0); attempt++) {
      sendOnce(time + attempt * 1.1, { host: scanner, port: (port + (freshRetry ? attempt : 0)) % 65_536 }, to, state);
    }
  };
}

export function portScan(scene: Scene, victim: Host, scanner = scene.host()): void {
  const probe = prober(scene, scanner, scene.pick(["syn", "syn", "connect", "udp", "udp", "flags"]));
  const ports = Uint16Array.from({ length: scene.pick([100, 1000, 1000, 65_535]) }, (_, at) => at + 1);
  if (scene.chance(0.7)) scene.random.shuffle(ports);
  const rest = scene.pick(["closed", "filtered"] as const);
  let next = 0;
  for (const time of scene.arrivals(scene.attackRate(0.6, 20_000))) {
    if (next === ports.length) return;
    probe(time, { host: victim, port: ports[next++] }, scene.chance(0.01) ? "open" : rest);
  }
}

/** Sweeps the network of `victim`. */
export function hostSweep(scene: Scene, victim: Host, scanner = scene.host()): void {
  const probe = prober(scene, scanner, scene.pick(["syn", "syn", "connect", "ping", "ping", "udp", "flags"]));
  const size = scene.pick([64, 256, 256, 256, 1024, 65_536]);
  const base = member(victim, size, 0);
  const offsets = Uint16Array.from({ length: size }, (_, at) => at);
  if (scene.chance(0.4)) scene.random.shuffle(offsets);
  const ports = Array.from({ length: scene.pick([1, 1, 1, 2, 4]) }, () => scene.pick(SWEPT_PORTS));
  const alive = scene.pick([0, 0.03, 0.15, 0.5]);
  let next = 0;
  for (const time of scene.arrivals(scene.attackRate(0.8, 20_000))) {
    if (next === size) return;
    const [host, up] = [neighbour(base, offsets[next++]), scene.chance(alive)];
    for (const port of ports) probe(time, { host, port }, up ? scene.pick(["open", "closed"]) : "filtered");
  }
}

/** What a large network receives from the Internet's scanners all at once. It is many sweeps, and no flood. */
export function radiation(scene: Scene, victim: Host): void {
  const scanners = scene.hosts(scene.whole(20, 3000)).map((host) => ({
    probe: prober(scene, host, scene.pick(["syn", "syn", "syn", "syn", "udp", "ping"])),
    port: scene.chance(0.6) ? () => scene.pick(SWEPT_PORTS) : portSequence(scene, 0.5),
  }));
  for (const time of scene.arrivals(scene.scale(100, 5000))) {
    const { probe, port } = scanners[Math.floor(scanners.length * scene.random.float() ** 4)];
    const host = member(victim, 65_536, scene.random.below(65_536));
    probe(time, { host, port: port() }, scene.chance(0.03) ? "closed" : "filtered");
  }
}
