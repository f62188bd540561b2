import { TcpFlag } from "weir-ids";
import { Connection, closedPort } from "../connection.ts";
import { type Endpoint, type Host, member, type Scene } from "../scene.ts";

const { syn, ack, rst, psh, fin } = TcpFlag;
const COMMON_PORTS = [80, 80, 443, 443, 22, 53, 8080, 25, 3389];

/** Services abused for reflection: the port that they answer from, and the usual range of an answer's size. */
const REFLECTED = [
  [53, 500, 4096],
  [53, 1200, 4096],
  [123, 440, 440],
  [1900, 220, 420],
  [161, 60, 1500],
  [389, 1400, 3500],
  [11211, 1400, 1400],
  [19, 500, 3000],
  [500, 100, 800],
  [4500, 100, 800],
  [137, 150, 320],
  [111, 100, 1200],
  [1434, 100, 700],
  [3702, 600, 1400],
  [5353, 100, 600],
  [5683, 200, 1100],
  [3283, 1000, 1040],
];

/** One attacker, a botnet, or a fresh forged address each time. */
export function attackers(scene: Scene): () => Host {
  const style = scene.random.float();
  if (style < 0.4) return () => scene.host();
  const hosts = scene.hosts(style < 0.75 ? 1 : scene.whole(2, 2000));
  return () => scene.pick(hosts);
}

/** The victim itself or, with `scene.spread`, any host of its network. */
function targets(scene: Scene, victim: Host): () => Host {
  return scene.spread > 1 ? () => member(victim, scene.spread, scene.random.below(scene.spread)) : () => victim;
}

/** Random, counting up, or one port throughout. */
export function portSequence(scene: Scene, fixedChance: number, fixed = scene.whole(1024, 65_535)): () => number {
  if (scene.chance(fixedChance)) return () => fixed;
  if (scene.chance(0.6)) return () => 1 + scene.random.below(65_535);
  let port = scene.random.below(60_000);
  return () => 1 + (port++ % 65_535);
}

function* floodPackets(
  scene: Scene,
  victim: Host,
  rate: number,
  fixedTargetChance: number,
  source = scene.spread > 1 ? () => scene.host() : attackers(scene),
): Generator<[number, Endpoint, Endpoint]> {
  const target = targets(scene, victim);
  const sourcePort = portSequence(scene, 0.15);
  const targetPort = portSequence(
    scene,
    fixedTargetChance,
    scene.chance(0.7) ? scene.pick(COMMON_PORTS) : scene.random.below(65_536),
  );
  for (const time of scene.arrivals(rate, { steady: scene.chance(0.5) })) {
    yield [time, { host: source(), port: sourcePort() }, { host: target(), port: targetPort() }];
  }
}

/** A tool that sends from one socket, so that the whole flood is one conversation with a port that refuses it or answers. */
export function socketFlood(scene: Scene, victim: Host, kind: "syn" | "ack" | "udp"): void {
  const port = scene.chance(kind === "udp" ? 0.5 : 0.85)
    ? scene.pick([...COMMON_PORTS, 123])
    : scene.whole(1024, 65_535);
  const [from, to] = [scene.client(scene.host()), { host: victim, port }];
  const [size, open, resets] = [payloadSizes(scene, 1400), scene.chance(0.7), scene.chance(0.5)];
  const refuse = kind === "udp" && scene.chance(0.7) ? closedPort(scene) : undefined;
  for (const time of scene.arrivals(scene.attackRate(kind !== "udp" ? 300 : port < 1024 ? 1000 : 13_000, 2e5), {
    steady: true,
  })) {
    if (kind === "udp") {
      const packet = scene.udp(time, from, to, size());
      refuse?.(packet);
    } else {
      scene.tcp(time, from, to, kind === "syn" ? syn : ack);
      const accepts = kind === "syn" && open;
      if (!accepts || resets || scene.chance(0.01)) scene.tcp(time + 0.0001, to, from, accepts ? syn | ack : rst);
      if (accepts && resets) scene.tcp(time + 0.0002, from, to, rst);
    }
  }
}

/** A few dozen packets a second, each from another forged address, and none answered. */
export function faintFlood(scene: Scene, victim: Host, protocol: "tcp" | "udp", rate = scene.scale(40, 400)): void {
  const size = payloadSizes(scene, 1400);
  for (const [time, from, to] of floodPackets(scene, victim, rate, 1, () => scene.host())) {
    if (protocol === "tcp") scene.tcp(time, from, to, syn);
    else scene.udp(time, from, to, size());
  }
}

export function synFlood(scene: Scene, victim: Host, rate = scene.attackRate(60, 1e6)): void {
  const [open, answering, resets] = [scene.chance(0.7), scene.pick([0, 0.1, 0.6, 1, 1]), scene.chance(0.4)];
  const size = scene.chance(0.25) ? scene.whole(1, 1200) : 0;
  const retries = rate < 2000 ? scene.pick([0, 0, 2, 4]) : 0;
  // Below some thousands a second, SYNs to many ports are a scan rather than a flood.
  for (const [time, from, to] of floodPackets(scene, victim, rate, rate > 5000 ? 0.75 : 1)) {
    scene.tcp(time, from, to, syn, size);
    if (!scene.chance(answering)) continue;
    scene.tcp(time + 0.0001, to, from, open ? syn | ack : rst | ack);
    if (open && resets) scene.tcp(time + 0.001, from, to, rst);
    else if (open)
      for (let retry = 0; retry < retries; retry++) scene.tcp(time + 2 ** (retry + 1) - 1, to, from, syn | ack);
  }
}

/** Bare acknowledgements on one real connection, with nothing to acknowledge. */
function bareAckFlood(scene: Scene, victim: Host): void {
  new Connection(scene, scene.host(), { host: victim, port: scene.pick(COMMON_PORTS) }, 0, {
    roundTrip: scene.scale(0.001, 0.2),
  });
  const { from, to } = scene.packets[0];
  for (const time of scene.arrivals(scene.attackRate(6000, 1e6), { from: scene.between(0.3, 3) })) {
    scene.tcp(time, from, to, ack);
  }
}

/** Bare acknowledgements from forged sources, faster than idle connections send them, and none answered. */
export function forgedAckFlood(scene: Scene, victim: Host): void {
  for (const [time, from, to] of floodPackets(scene, victim, scene.attackRate(1500, 1e5), 1, () => scene.host()))
    scene.tcp(time, from, to, ack);
}

export function ackFlood(scene: Scene, victim: Host): void {
  if (scene.chance(0.15)) bareAckFlood(scene, victim);
  else strayFlood(scene, victim);
}

function strayFlood(scene: Scene, victim: Host): void {
  const flags = scene.pick([ack, ack, ack, psh | ack, rst, rst | ack, fin | ack]);
  const size = flags & rst || scene.chance(0.6) ? 0 : scene.whole(1, 1400);
  const answering = flags & rst ? 0 : scene.pick([0, 0.3, 1]);
  const rate = scene.attackRate(200, 1e6);
  for (const [time, from, to] of floodPackets(scene, victim, rate, rate > 5000 ? 0.8 : 1)) {
    scene.tcp(time, from, to, flags, size);
    if (scene.chance(answering)) scene.tcp(time + 0.0001, to, from, rst);
  }
}

function payloadSizes(scene: Scene, largest: number): () => number {
  const size = scene.chance(0.2) ? 0 : scene.whole(1, largest);
  return scene.chance(0.75) ? () => size : () => 1 + scene.random.below(1400);
}

export function udpFlood(scene: Scene, victim: Host): void {
  const rate = scene.attackRate(300, 1e6);
  const size = payloadSizes(scene, 4000);
  const refusing = scene.pick([0, 0, 0.02, 1]);
  for (const [time, from, to] of floodPackets(scene, victim, rate, rate > 3000 ? 0.6 : 1)) {
    const packet = scene.udp(time, from, to, size());
    if (scene.chance(refusing)) scene.refuse(packet, 0.0001);
  }
}

export function icmpFlood(scene: Scene, victim: Host): void {
  const [source, target] = [scene.spread > 1 ? () => scene.host() : attackers(scene), targets(scene, victim)];
  const type = scene.pick(["echo", "echo", "echo", "echoReply", "unreachable", "timeExceeded"] as const);
  const size = payloadSizes(scene, 1400);
  const answering = type === "echo" ? scene.pick([0, 0.3, 1, 1]) : 0;
  for (const time of scene.arrivals(scene.attackRate(150, 1e6))) {
    const [from, to, bytes] = [source(), target(), size()];
    scene.icmp(time, from, to, type, bytes);
    if (scene.chance(answering)) scene.icmp(time + 0.0001, to, from, "echoReply", bytes);
  }
}

/** Full datagrams from one socket, faster than any video, and mostly at a port that refuses them. */
export function fullDatagramFlood(scene: Scene, victim: Host): void {
  const [from, to] = [scene.client(scene.host()), { host: victim, port: scene.whole(1024, 65_535) }];
  const [size, refuse] = [scene.whole(1000, 1472), scene.chance(0.75) ? closedPort(scene) : undefined];
  for (const time of scene.arrivals(scene.scale(13_000, 2e5), { steady: true })) {
    const packet = scene.udp(time, from, to, size);
    refuse?.(packet);
  }
}

/** Pings of a usual size, each from another forged address. */
export function forgedPingFlood(scene: Scene, victim: Host): void {
  const [size, answering] = [scene.pick([0, 8, 32, 48, 56, 64]), scene.pick([0, 0, 1])];
  for (const time of scene.arrivals(scene.attackRate(200, 1e5))) {
    const from = scene.host();
    scene.icmp(time, from, victim, "echo", size);
    if (scene.chance(answering)) scene.icmp(time + 0.0001, victim, from, "echoReply", size);
  }
}

/** So many reflectors that each is seen once, and all give the same answer. */
export function evenReflection(scene: Scene, victim: Host): void {
  const [port, smallest, largest] = scene.pick(REFLECTED);
  const [size, targetPort] = [Math.min(1400, scene.whole(smallest, largest)), portSequence(scene, 0.2)];
  for (const time of scene.arrivals(scene.attackRate(100, 1e5)))
    scene.udp(time, { host: scene.host(), port }, { host: victim, port: targetPort() }, size);
}

/** ICMP errors about nothing, which quote as little as real ones do. */
export function icmpErrorFlood(scene: Scene, victim: Host): void {
  const [source, size] = [attackers(scene), scene.pick([28, 28, 36, 68, 548])];
  for (const time of scene.arrivals(scene.attackRate(300, 1e6)))
    scene.icmp(time, source(), victim, "unreachable", size);
}

/** Most of these reflectors have been patched, and answer in a few bytes. */
export function unevenReflection(scene: Scene, victim: Host): void {
  const [port, smallest, largest] = scene.pick(REFLECTED);
  const [open, ports] = [
    scene.between(0.03, 0.5),
    Array.from({ length: scene.whole(1, 6) }, () => scene.whole(1, 65_535)),
  ];
  for (const time of scene.arrivals(scene.attackRate(200, 3e5))) {
    const size = scene.chance(open) ? scene.whole(smallest, largest) : scene.whole(20, 90);
    scene.udp(time, { host: scene.host(), port }, { host: victim, port: scene.pick(ports) }, size);
  }
}

function synAckReflection(scene: Scene, victim: Host): void {
  const ports = scene.pick([[80], [443], [80, 443], [80, 443, 22, 21, 25, 53, 179]]);
  const reflectors = scene.hosts(scene.whole(20, 10_000)).map((host) => ({ host, port: scene.pick(ports) }));
  const [target, targetPort] = [targets(scene, victim), portSequence(scene, 0.3)];
  const [resets, retries, closed] = [scene.chance(0.4), scene.pick([0, 2, 5]), scene.between(0, 0.3)];
  const rate = scene.attackRate(15, 3e5);
  for (const time of scene.arrivals(rate)) {
    const [from, to] = [scene.pick(reflectors), { host: target(), port: targetPort() }];
    scene.tcp(time, from, to, scene.chance(closed) ? rst | ack : syn | ack);
    if (resets) scene.tcp(time + 0.0001, to, from, rst);
    else if (rate < 500)
      for (let retry = 0; retry < retries; retry++) scene.tcp(time + 2 ** retry, from, to, syn | ack);
  }
}

export function reflection(
  scene: Scene,
  victim: Host,
  service = scene.chance(0.2) ? undefined : scene.pick(REFLECTED),
): void {
  if (!service) {
    synAckReflection(scene, victim);
    return;
  }
  const [port, smallest, largest] = service;
  // Reflectors behind address translation answer from any port.
  const translated = scene.pick([0, 0, 0.1, 0.6]);
  const reflectors = scene.hosts(scene.whole(10, 10_000)).map((host) => ({
    ...(scene.chance(translated) ? scene.client(host) : { host, port }),
    size: scene.whole(smallest, largest),
  }));
  const targetPort = portSequence(scene, 0.5, scene.pick([...COMMON_PORTS, scene.whole(1024, 65_535)]));
  const target = targets(scene, victim);
  const burst = port === 1900 || port === 123 || port === 11211 ? scene.whole(1, 40) : 1;
  const [refusing, sameAnswer] = [scene.pick([0, 0, 0.1, 1]), scene.chance(0.4)];
  for (const time of scene.arrivals(scene.attackRate(8, 3e5) / burst)) {
    const [from, to] = [scene.pick(reflectors), { host: target(), port: targetPort() }];
    for (let part = 0; part < burst; part++) {
      const size = port === 1900 ? scene.whole(smallest, largest) : (sameAnswer ? reflectors[0] : from).size;
      const packet = scene.udp(time + part * 1e-4, from, to, size);
      if (scene.chance(refusing)) scene.refuse(packet, 0.0001);
    }
  }
}
