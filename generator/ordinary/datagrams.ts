import { Connection, failToConnect, randomPath } from "../connection.ts";
import { type Endpoint, type Host, neighbour, type Scene } from "../scene.ts";

function lookUp(scene: Scene, time: number, from: Endpoint, to: Endpoint, answer: number, answering: number): void {
  const fixed = to.port === 123;
  scene.udp(time, from, to, fixed ? 48 : scene.around(45, 0.22));
  const size = fixed ? 48 : Math.min(1400, scene.around(answer, 0.65));
  if (scene.chance(answering)) scene.udp(time + scene.scale(0.0002, 0.1), to, from, size);
}

/** A busy name or time server, with a few heavy clients or very many light ones. */
export function nameServer(scene: Scene, host: Host, rate = scene.scale(1, 60_000)): void {
  const server = { host, port: scene.pick([53, 53, 53, 123]) };
  const clients = scene.hosts(server.port === 53 ? scene.whole(1, 5000) : 5000);
  const [answer, answering, overTcp] = [scene.whole(80, 500), scene.between(0.85, 1), scene.pick([0, 0.02, 0.1])];
  for (const time of scene.arrivals(Math.min(rate, 400 * clients.length))) {
    const client = clients[Math.floor(clients.length * scene.random.float() ** 3)];
    if (server.port === 53 && scene.chance(overTcp)) {
      new Connection(scene, client, server, time, randomPath(scene))
        .request(50)
        .respond(scene.around(900, 0.6))
        .close();
    } else lookUp(scene, time, scene.client(client), server, answer, answering);
  }
}

/** A resolver asking the world's name servers, whose replies all come from port 53. */
export function resolver(scene: Scene, host: Host): void {
  const servers = scene.hosts(scene.whole(1, 3000)).map((server) => ({ host: server, port: 53 }));
  const [answer, answering] = [scene.whole(80, 300), scene.between(0.8, 1)];
  for (const time of scene.arrivals(scene.scale(0.5, Math.min(10_000, 300 * servers.length)))) {
    lookUp(scene, time, scene.client(host), scene.pick(servers), answer, answering);
  }
}

/** File sharing: many strangers on many ports, in both directions, and a good part of them gone. */
export function peerToPeer(scene: Scene, host: Host): void {
  const self = scene.client(host);
  const [alive, overTcp, inbound, usualPort] = [
    scene.between(0.25, 0.85),
    scene.between(0, 1),
    scene.between(0, 0.6),
    scene.between(0, 0.5),
  ];
  for (const time of scene.arrivals(scene.scale(0.5, 200))) {
    const peer = scene.chance(usualPort) ? { host: scene.host(), port: 6881 } : scene.client(scene.host());
    const [from, to, answers] = scene.chance(inbound) ? [peer, self, true] : [self, peer, scene.chance(alive)];
    if (!scene.chance(overTcp)) {
      scene.udp(time, from, to, scene.pick([20, 65, 98, 104, 110]));
      if (answers) scene.udp(time + 0.1, to, from, scene.around(250, 0.5));
    } else if (answers) {
      const connection = new Connection(scene, from.host, to, time, randomPath(scene))
        .request(68)
        .respond(scene.around(200, 0.7));
      for (let piece = scene.whole(1, 8); piece > 1; piece--)
        connection.wait(scene.scale(0.05, 5)).request(17).respond(16_400);
      connection.close();
    } else failToConnect(scene, host, to, time, scene.chance(0.3));
  }
}

/** A monitoring station that pings or polls hosts which are known to exist. */
export function monitoring(scene: Scene, host: Host): void {
  const base = scene.host();
  const watched = Array.from({ length: scene.whole(1, 300) }, (_, at) => neighbour(base, at));
  const [ping, alive, walk, port] = [
    scene.chance(0.5),
    scene.between(0.85, 1),
    scene.whole(1, 30),
    scene.pick([161, 161, 5683, 47_808]),
  ];
  for (const time of scene.arrivals(scene.scale(1 / 60, 20 / Math.sqrt(watched.length)), { steady: true })) {
    for (const target of watched) {
      const [at, up, from] = [time + scene.between(0, 0.5), scene.chance(alive), scene.client(host)];
      if (ping) scene.icmp(at, host, target, "echo", 56);
      if (ping && up) scene.icmp(at + 0.001, target, host, "echoReply", 56);
      for (let step = 0; !ping && step < walk; step++)
        lookUp(scene, at + step / 100, from, { host: target, port }, 120, Number(up));
    }
  }
}

/** Logs and metrics sent with no answer expected. */
export function telemetry(scene: Scene, host: Host): void {
  const collector = { host, port: scene.pick([514, 2055, 8125, 162, scene.whole(1025, 60_000)]) };
  const senders = scene.hosts(scene.whole(1, 200)).map((sender) => scene.client(sender));
  const [size, newSocket] = [scene.whole(60, 900), scene.chance(0.25)];
  for (const time of scene.arrivals(scene.scale(0.3, newSocket ? 30 : 600))) {
    const from = scene.pick(senders);
    scene.udp(time, newSocket ? scene.client(from.host) : from, collector, Math.min(1400, scene.around(size, 0.45)));
  }
}

/** Devices that answer a multicast search, route tracing, and calls that try a few ports to get through a NAT. */
export function discovery(scene: Scene, host: Host): void {
  const devices = scene.hosts(scene.whole(1, 12));
  const [style, port] = [scene.pick(["search", "trace", "punch"]), scene.pick([1900, 1900, 5353, 137, 3702])];
  for (const time of scene.arrivals(scene.scale(0.02, style === "search" ? 0.5 : 0.05))) {
    const [self, far] = [scene.client(host), scene.host()];
    if (style === "search") {
      for (const device of devices) {
        for (let answer = scene.whole(1, 8); answer > 0; answer--)
          scene.udp(time + scene.between(0, 2), { host: device, port }, self, scene.around(320, 0.15));
      }
    } else if (style === "trace") {
      for (let probe = scene.whole(15, 60); probe > 0; probe--) {
        const packet = scene.udp(time + probe / 50, scene.client(host), { host: far, port: 33_434 + probe }, 32);
        if (scene.chance(0.7)) scene.icmp(packet.time + 0.02, scene.host(), host, "timeExceeded", 48, packet);
      }
    } else {
      for (let candidate = scene.whole(3, 16); candidate > 0; candidate--) {
        const to = scene.client(far);
        for (let attempt = scene.whole(1, 12); attempt > 0; attempt--)
          scene.udp(time + attempt / 4, self, to, scene.around(90, 0.2));
      }
    }
  }
}

/** A test of a link with `ping -f`, which sends the next ping when the last is answered. */
export function pingTest(scene: Scene, host: Host): void {
  const [tester, roundTrip, size] = [scene.host(), scene.scale(0.00001, 0.01), scene.pick([56, 56, 56, 120])];
  for (let [time, left] = [0, scene.whole(500, 10_000)]; left > 0; left--, time += 1.2 * roundTrip) {
    scene.icmp(time, tester, host, "echo", size);
    scene.icmp(time + roundTrip, host, tester, "echoReply", size);
  }
}
