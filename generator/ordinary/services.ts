import { TcpFlag } from "weir-ids";
import { Connection, failToConnect, randomPath } from "../connection.ts";
import { anyLogin, plainLogin } from "../logins.ts";
import type { Host, Scene } from "../scene.ts";

const SERVICE_PORTS = [445, 3306, 5432, 6379, 502, 1883, 5672, 2049, 135, 389, 9092, 3389, 22, 10_050];

/** Databases, file shares, queues and industrial controllers: many small turns that are not HTTP. */
export function chattyService(scene: Scene, host: Host): void {
  const server = { host, port: scene.chance(0.7) ? scene.pick(SERVICE_PORTS) : scene.whole(1025, 60_000) };
  const [request, response, spread] = [scene.whole(8, 400), scene.whole(8, 3000), scene.pick([0, 0.3, 0.8])];
  const [clients, answering] = [scene.hosts(scene.whole(1, 20)), scene.pick([1, 1, 1, 0.5, 0.05])];
  const path = { ...randomPath(scene), roundTrip: 0.0002 };
  const pool = Array.from(
    { length: scene.whole(1, 40) },
    () => new Connection(scene, scene.pick(clients), server, scene.scale(0.001, 5), path),
  );
  for (const time of scene.arrivals(scene.scale(2, 20_000), { from: 5 })) {
    const connection = scene.pick(pool);
    connection.wait(Math.max(0, time - connection.time)).request(scene.around(request, spread));
    if (scene.chance(answering)) connection.respond(scene.around(response, spread));
  }
}

/** Agents and remote calls that open a connection for each question. */
export function shortCalls(scene: Scene, host: Host): void {
  const server = { host, port: scene.pick([10_050, 502, 135, 389, 88, 6379, 9100, 853, scene.whole(1025, 60_000)]) };
  const [clients, path] = [scene.hosts(scene.whole(1, 30)), randomPath(scene)];
  const [request, response, spread] = [scene.whole(10, 600), scene.whole(10, 3000), scene.pick([0, 0.3, 0.8])];
  const [turns, tls] = [scene.whole(1, 5), scene.chance(0.3)];
  for (const time of scene.arrivals(scene.scale(0.1, 1500))) {
    const connection = new Connection(scene, scene.pick(clients), server, time, path);
    if (tls) connection.startTls();
    for (let turn = 0; turn < turns; turn++)
      connection.request(scene.around(request, spread)).respond(scene.around(response, spread));
    connection.close();
  }
}

/** People and automation that log in successfully and then get work done. */
export function loginSessions(scene: Scene, host: Host): void {
  const [login, clients] = [anyLogin(scene), scene.hosts(scene.chance(0.5) ? 1 : scene.whole(2, 300))];
  const [work, size, pause] = [scene.whole(8, 60), scene.whole(200, 8000), scene.scale(0.002, 1)];
  for (const time of scene.arrivals(scene.scale(0.08, 20))) {
    const connection = new Connection(scene, scene.pick(clients), { host, port: login.port }, time, randomPath(scene));
    login.greet(connection);
    login.attempt(connection, 0.02, scene.chance(0.97));
    for (let turn = scene.around(work, 0.6); turn > 0; turn--) {
      connection
        .wait(pause)
        .request(scene.around(90, 0.9))
        .respond(Math.min(60_000, scene.around(size, 1.1)));
    }
    connection.close();
  }
}

/** Passive FTP opens a new server port for each file, as a scan would, but each one answers. */
export function fileTransfers(scene: Scene, host: Host): void {
  const [client, path, login] = [scene.host(), randomPath(scene), plainLogin(scene, 21)];
  const control = new Connection(scene, client, { host, port: 21 }, 0, path);
  login.greet(control);
  login.attempt(control, 0.02, true);
  for (const time of scene.arrivals(scene.scale(0.2, 50), { from: 1 })) {
    control
      .wait(Math.max(0, time - control.time))
      .request(6, "PASV")
      .respond(50)
      .request(25, "RETR a")
      .respond(70);
    new Connection(scene, client, scene.client(host), time, path)
      .respond(Math.min(100_000, scene.around(4000, 1.3)))
      .close();
  }
}

/** Clients that keep trying a server which is down. */
export function deadServer(scene: Scene, host: Host, count = scene.whole(1, 200), refused = scene.chance(0.5)): void {
  const server = { host, port: scene.pick([80, 443, 443, ...SERVICE_PORTS]) };
  const [clients, datagrams] = [scene.hosts(count), scene.chance(0.25)];
  const most = datagrams ? 150 : refused ? 500 : 100;
  for (const time of scene.arrivals(Math.min(most, count * scene.scale(0.2, 30)))) {
    const client = scene.pick(clients);
    if (!datagrams) failToConnect(scene, client, server, time, refused);
    else if (refused)
      scene.refuse(scene.udp(time, scene.client(client), { host, port: 53 }, scene.around(40, 0.2)), 0.001);
    else scene.udp(time, scene.client(client), { host, port: 53 }, scene.around(40, 0.2));
  }
}

/** A health check that connects to each of a host's services in turn. Some are down, or were never there. */
export function portChecks(scene: Scene, host: Host): void {
  const [monitor, path, up, refused] = [scene.host(), randomPath(scene), scene.between(0.05, 1), scene.chance(0.6)];
  const checks = Array.from({ length: scene.whole(10, 30) }, () => ({
    server: { host, port: scene.chance(0.4) ? scene.whole(20, 1023) : scene.whole(1024, 30_000) },
    isUp: scene.chance(up),
  }));
  const gap = scene.scale(0.0005, 0.3);
  for (const time of scene.arrivals(scene.scale(1 / 90, 1 / 3), { steady: true })) {
    for (const [at, { server, isUp }] of checks.entries()) {
      if (isUp) new Connection(scene, monitor, server, time + at * gap, path).close();
      else failToConnect(scene, monitor, server, time + at * gap, refused);
    }
  }
}

/** The stray probes that every public address receives, each from a different stranger. */
export function backgroundNoise(scene: Scene, host: Host): void {
  const refused = scene.chance(0.5);
  for (const time of scene.arrivals(scene.scale(0.1, 2))) {
    const [from, to] = [
      scene.client(scene.host()),
      { host, port: scene.chance(0.4) ? scene.pick(SERVICE_PORTS) : scene.whole(20, 65_535) },
    ];
    if (scene.chance(0.15)) scene.udp(time, from, to, scene.whole(8, 400));
    else if (scene.chance(0.05)) scene.icmp(time, from.host, host, "echo", 16);
    else {
      scene.tcp(time, from, to, TcpFlag.syn);
      if (refused) scene.tcp(time + 0.0001, to, from, TcpFlag.rst | TcpFlag.ack);
    }
  }
}

/** A pool whose server falls silent: each connection's request is resent, given up, and followed by new connections. */
export function stalledPool(scene: Scene, host: Host): void {
  const [client, path] = [scene.host(), randomPath(scene)];
  const server = { host, port: scene.pick([80, 443, 443, ...SERVICE_PORTS]) };
  const [failure, patience, pause] = [scene.between(3, 15), scene.scale(1, 10), scene.scale(0.05, 8)];
  const [request, response] = [scene.whole(20, 500), scene.whole(10, 2000)];
  for (let member = scene.whole(10, 150); member > 0 && !scene.full; member--) {
    const first = scene.packets.length;
    const connection = new Connection(scene, client, server, scene.between(0, 1), path);
    while (connection.wait(scene.between(0.5, 8)).time < failure) connection.request(request).respond(response);
    for (let wait = 0.2; wait < patience; wait *= 2)
      scene.tcp(connection.time + wait, scene.packets[first].from, server, TcpFlag.psh | TcpFlag.ack, request);
    for (let time = connection.time + patience; time < failure + 30; time += patience + pause)
      failToConnect(scene, client, server, time, false);
  }
}
