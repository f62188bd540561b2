import { TcpFlag } from "weir-ids";
import { Connection, connectWeb, failToConnect, randomPath, webService } from "../connection.ts";
import { type Host, member, type Scene } from "../scene.ts";

const { syn, ack, rst } = TcpFlag;

/** One short exchange with a web server or, for some, with a name server. */
function visit(scene: Scene, client: Host, server: Host, time: number, failing: number, lookups: number): void {
  if (scene.chance(lookups)) {
    const [from, to] = [scene.client(client), { host: server, port: 53 }];
    scene.udp(time, from, to, scene.around(45, 0.22));
    if (!scene.chance(failing)) scene.udp(time + scene.scale(0.0003, 0.1), to, from, scene.around(130, 0.5));
    return;
  }
  const service = { host: server, port: server[3] % 4 ? 443 : 80, tls: server[3] % 4 > 0 };
  if (scene.chance(failing)) failToConnect(scene, client, service, time, scene.chance(0.3));
  else {
    connectWeb(scene, client, service, time, randomPath(scene))
      .fetch(scene.around(400, 0.5), Math.min(20_000, scene.around(900, 1)))
      .close();
  }
}

/** The border of a large network, whose hosts serve the world and visit it. */
export function busySite(scene: Scene, host: Host, rate = scene.scale(200, 60_000)): void {
  const hosts = Array.from({ length: scene.whole(200, 20_000) }, () =>
    member(host, 65_536, scene.random.below(65_536)),
  );
  const sites = scene.hosts(3000);
  const [inbound, failing, lookups] = [scene.between(0, 1), scene.pick([0, 0.02, 0.08]), scene.between(0, 0.8)];
  for (const time of scene.arrivals(rate)) {
    const near = hosts[Math.floor(hosts.length * scene.random.float() ** 2)];
    if (scene.chance(inbound)) visit(scene, scene.host(), near, time, failing, lookups);
    else visit(scene, near, scene.pick(sites), time, failing, lookups);
  }
}

/** A whole office behind one address, some of whose favourite sites share a network. */
export function natGateway(scene: Scene, host: Host, rate = scene.scale(20, 3000)): void {
  const networks = scene.hosts(scene.whole(20, 1000));
  const [failing, lookups] = [scene.pick([0, 0.02, 0.1]), scene.between(0, 0.5)];
  for (const time of scene.arrivals(rate)) {
    const network = networks[Math.floor(networks.length * scene.random.float() ** 3)];
    visit(scene, host, member(network, 256, scene.whole(1, 200)), time, failing, lookups);
  }
}

/** One connection to a back end for each request, and the requests differ as real ones do. */
export function loadBalancer(scene: Scene, host: Host, rate = scene.scale(100, 3000)): void {
  const [balancer, service] = [scene.host(), webService(scene, host)];
  const [request, response] = [scene.whole(200, 1200), scene.whole(300, 3000)];
  const [requestSpread, responseSpread] = [scene.between(0.25, 0.9), scene.between(0.6, 1.4)];
  const path = { roundTrip: scene.scale(0.0002, 0.003), speed: 1e9, ackEvery: scene.pick([2, 4, 10]) };
  const backEnds = Array.from({ length: scene.whole(1, 12) }, (_, at) => (at ? member(host, 256, at) : host));
  for (const time of scene.arrivals(rate)) {
    connectWeb(scene, balancer, { ...service, host: scene.pick(backEnds) }, time, path)
      .fetch(scene.around(request, requestSpread), Math.min(30_000, scene.around(response, responseSpread)))
      .close();
  }
}

/** Mail to and from many other servers, of which a good part are down or say no. */
export function mailServer(scene: Scene, host: Host, rate = scene.scale(0.5, 200)): void {
  const others = scene.hosts(scene.whole(50, 5000));
  const [outbound, failing, rejected] = [scene.between(0.1, 0.95), scene.between(0.02, 0.35), scene.between(0, 0.6)];
  for (const time of scene.arrivals(rate)) {
    const isOutbound = scene.chance(outbound);
    const [client, server] = isOutbound ? [host, scene.pick(others)] : [scene.pick(others), host];
    if (isOutbound && scene.chance(failing)) {
      failToConnect(scene, client, { host: server, port: 25 }, time, scene.chance(0.4));
      continue;
    }
    const connection = new Connection(scene, client, { host: server, port: 25 }, time, randomPath(scene));
    connection.respond(scene.around(50, 0.3), "220 mail ESMTP").request(scene.around(25, 0.2), "EHLO mail");
    connection.respond(scene.around(150, 0.3), "250 ").request(scene.around(90, 0.3), "MAIL FROM:").respond(30, "250 ");
    if (!scene.chance(rejected)) connection.request(Math.min(30_000, scene.around(4000, 1))).respond(40, "250 ");
    connection.close();
  }
}

/** Idle connections that were opened long before, and now only show that they are alive. */
export function keepAlives(scene: Scene, host: Host, connections = scene.whole(200, 20_000)): void {
  const server = { host, port: scene.pick([443, 443, 5223, 1883, 993, 22]) };
  const clients = scene.hosts(connections).map((client) => scene.client(client));
  const [interval, size] = [scene.scale(20, 120), scene.pick([0, 0, 1, scene.whole(2, 80)])];
  let turn = 0;
  for (const time of scene.arrivals(connections / interval)) {
    const client = clients[turn++ % connections];
    scene.tcp(time, client, server, ack, size);
    scene.tcp(time + 0.0002, server, client, ack);
  }
}

/** The answers that a scan or a busy client draws, where what it sent is out of sight. */
export function loneAnswers(scene: Scene, host: Host): void {
  const [server, self, ports] = [scene.host(), scene.client(host), scene.pick([1000, 65_535, 0, 0])];
  const [fixed, service] = [ports > 0 && scene.chance(0.6), scene.pick([80, 443, 22, 25, 5432])];
  const flags = ports === 0 && scene.chance(0.5) ? syn | ack : rst | ack;
  for (const time of scene.arrivals(scene.scale(5, 3000))) {
    const from = { host: server, port: ports ? 1 + scene.random.below(ports) : service };
    scene.tcp(time, from, fixed ? self : scene.client(host), flags);
  }
}
