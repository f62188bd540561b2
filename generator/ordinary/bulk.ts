import { closedPort, connectWeb, randomPath, webService } from "../connection.ts";
import type { Host, Scene } from "../scene.ts";

/** A download, an upload or a speed test, over one connection or several. */
export function transfer(scene: Scene, host: Host, speed = scene.scale(3e5, 1.2e9)): void {
  const [client, server] = scene.random.shuffle([host, scene.host()]);
  const [service, streams, upload] = [webService(scene, server), scene.pick([1, 1, 1, 4, 8, 24]), scene.chance(0.35)];
  const path = { ...randomPath(scene), roundTrip: scene.scale(0.0003, 0.03), speed: speed / streams };
  const connections = Array.from({ length: streams }, () => connectWeb(scene, client, service, 0, path));
  const part = scene.whole(100_000, 2_000_000) / streams;
  while (!scene.full && connections[0].time < scene.seconds) {
    for (const connection of connections)
      connection.fetch(upload ? Math.round(part) : 400, upload ? 200 : Math.round(part));
  }
  for (const connection of connections) connection.close();
}

/** QUIC or a VPN at full speed: large datagrams one way, acknowledgements the other. */
export function datagramTransfer(scene: Scene, host: Host): void {
  const [near, far] = scene.random.shuffle([host, scene.host()]);
  const ends = [scene.client(near), { host: far, port: scene.pick([443, 443, 443, 51_820, 4500, 1194]) }];
  scene.udp(0, ends[0], ends[1], 1250);
  const [sender, receiver] = scene.chance(0.7) ? ends.toReversed() : ends;
  const [size, ackShare] = [scene.whole(1200, 1440), scene.scale(0.03, 0.6)];
  for (const time of scene.arrivals(scene.scale(200, 90_000), { from: 0.01 })) {
    scene.udp(time, sender, receiver, scene.chance(0.95) ? size : scene.whole(30, size));
    if (scene.chance(ackShare)) scene.udp(time + 0.0005, receiver, sender, scene.around(45, 0.25));
  }
}

/** Calls, games and video: a few long UDP conversations at a steady pace, sometimes one way only. */
export function media(scene: Scene, host: Host): void {
  const server = scene.pick([0, 0, 3478, 8801, 443, 27_015, 5004]);
  const [rate, size, spread] = [scene.scale(30, 2500), scene.whole(60, 1300), scene.pick([0, 0.1, 0.5])];
  const [returned, peers] = [scene.pick([0, 0.02, 1, 1, 1]), scene.hosts(scene.whole(1, 60))];
  const streams = Array.from({ length: Math.max(peers.length, scene.whole(1, 4)) }, (_, stream) => [
    scene.client(peers[stream % peers.length]),
    server ? { host, port: server } : scene.client(host),
  ]);
  const oneWay = returned < 1;
  const used = oneWay ? streams.slice(0, 4) : streams;
  for (const time of scene.arrivals(oneWay ? Math.min(rate, 1200) : rate, { steady: true })) {
    for (const [from, to] of used) {
      scene.udp(time + scene.between(0, 0.002), from, to, Math.min(1400, scene.around(size, spread)));
      if (scene.chance(returned)) scene.udp(time + 0.003, to, from, Math.min(1400, scene.around(size, spread)));
    }
  }
}

/** Video, logs or metrics that get no answer, and are sent on while their receiver is down. */
export function oneWayFeed(scene: Scene, host: Host): void {
  const to = { host, port: scene.pick([514, 2055, 5004, 8125, scene.whole(1025, 60_000), scene.whole(1025, 60_000)]) };
  const [size, spread] = [scene.pick([188, 1316, scene.whole(40, 1400)]), scene.pick([0, 0, 0.1, 0.5])];
  const isDown = scene.chance(0.5);
  const senders = scene
    .hosts(scene.pick([1, 1, 3]))
    .map((sender) => ({ from: scene.client(sender), refuse: closedPort(scene) }));
  for (const time of scene.arrivals(scene.scale(300, 9000), { steady: spread === 0 })) {
    const { from, refuse } = scene.pick(senders);
    const packet = scene.udp(time, from, to, Math.min(1400, scene.around(size, spread)));
    if (isDown) refuse(packet);
  }
}

/** A tool that copies a tree of small files, many at a time. */
export function mirroring(scene: Scene, host: Host): void {
  const [client, service, lanes] = [scene.host(), webService(scene, host), scene.whole(4, 64)];
  const [request, file, spread] = [scene.whole(90, 400), scene.whole(400, 5000), scene.between(0.45, 1.2)];
  const [rate, keepAlive] = [scene.scale(200, 4000), scene.chance(0.7)];
  const path = { roundTrip: Math.min(scene.scale(0.0002, 0.03), lanes / rate / 4), speed: 1e9 };
  const open: ReturnType<typeof connectWeb>[] = [];
  let turn = 0;
  for (const time of scene.arrivals(rate)) {
    const lane = turn++ % lanes;
    if (!keepAlive || !open[lane]) open[lane] = connectWeb(scene, client, service, time, path);
    open[lane].wait(Math.max(0, time - open[lane].time)).fetch(scene.around(request, 0.03), scene.around(file, spread));
    if (!keepAlive) open[lane].close();
  }
}
