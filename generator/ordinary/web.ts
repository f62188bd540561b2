import {
  Connection,
  connectWeb,
  failToConnect,
  HTTP_GET,
  HTTP_OK,
  randomPath,
  type WebService,
  webService,
} from "../connection.ts";
import type { Host, Scene } from "../scene.ts";

/** A browser loading one page: a few connections, requests of varied size, some connections opened and never used. */
function loadPage(scene: Scene, client: Host, service: WebService, time: number, assets: readonly number[]): void {
  const path = randomPath(scene);
  const [keepAlive, request] = [scene.chance(0.85), scene.whole(120, 1200)];
  const lanes = keepAlive ? Math.min(assets.length, scene.pick([1, 2, 6, 6, 12])) : assets.length;
  for (let lane = 0; lane < lanes; lane++) {
    const connection = connectWeb(scene, client, service, time + lane * scene.between(0, 0.05), path);
    const unused = lane > 0 && scene.chance(0.1);
    for (let asset = lane; asset < assets.length && !unused; asset += lanes) {
      connection.fetch(scene.around(request, 0.15), assets[asset]).wait(scene.scale(0.001, 0.3));
    }
    connection.wait(keepAlive ? scene.scale(0.01, 60) : 0);
    if (scene.chance(0.15)) connection.reset();
    else if (scene.chance(0.85)) connection.close();
  }
}

function page(scene: Scene, mostAssets: number): number[] {
  const typical = scene.whole(400, 6000);
  return Array.from({ length: scene.whole(1, mostAssets) }, () => Math.min(150_000, scene.around(typical, 1.2)));
}

export function webServer(scene: Scene, host: Host, rate = scene.scale(0.2, 3000)): void {
  const service = webService(scene, host);
  const regulars = scene.hosts(scene.whole(3, 3000));
  const [mostAssets, failing] = [scene.pick([1, 3, 10, 60]), scene.pick([0, 0.01, 0.05])];
  for (const time of scene.arrivals(Math.min(rate, regulars.length))) {
    const client = scene.chance(0.6) ? scene.pick(regulars) : scene.host();
    if (scene.chance(failing)) failToConnect(scene, client, service, time, false);
    else loadPage(scene, client, service, time, page(scene, mostAssets));
  }
}

/** Everyone at once wants the same page, and each asks once. */
export function flashCrowd(scene: Scene, host: Host): void {
  const service = webService(scene, host);
  const assets = page(scene, scene.pick([1, 1, 4, 12]));
  const [rate, failing] = [scene.scale(30, 20_000), scene.pick([0, 0, 0.05, 0.2])];
  for (const time of scene.arrivals(rate)) {
    if (scene.chance(failing)) failToConnect(scene, scene.host(), service, time, false);
    else loadPage(scene, scene.host(), service, time, assets);
  }
}

/** One user, or many behind one translated address. */
export function browsing(scene: Scene, host: Host, rate = scene.scale(0.1, 300)): void {
  const sites = scene.hosts(scene.whole(3, 2000)).map((site) => webService(scene, site));
  const resolver = { host: scene.host(), port: 53 };
  const [failing, mostAssets] = [scene.pick([0, 0.02, 0.15]), scene.pick([3, 20, 150])];
  for (const time of scene.arrivals(rate)) {
    for (let part = scene.whole(1, 20); part > 0; part--) {
      const [site, from, at] = [scene.pick(sites), scene.client(host), time + scene.scale(0.01, 2)];
      scene.udp(at, from, resolver, scene.around(40, 0.2));
      scene.udp(at + 0.02, resolver, from, scene.around(110, 0.5));
      if (scene.chance(failing)) failToConnect(scene, host, site, at + 0.03, scene.chance(0.3));
      else loadPage(scene, host, site, at + 0.03, page(scene, part === 1 ? mostAssets : 2));
    }
  }
}

/** A reverse proxy, a crawler or an API client: one source with many requests, which differ as real ones do. */
export function busyClient(scene: Scene, host: Host): void {
  const [service, client, path] = [
    webService(scene, host),
    scene.host(),
    { ...randomPath(scene), roundTrip: scene.scale(0.0003, 0.02) },
  ];
  const [request, response, reuse] = [scene.whole(100, 1200), scene.whole(300, 8000), scene.pick([0, 0.9, 0.999])];
  const [requestSpread, responseSpread] = [scene.between(0.25, 0.9), scene.between(0.6, 1.6)];
  const idle: Connection[] = [];
  for (const time of scene.arrivals(scene.scale(1, 2000))) {
    const free = idle.length > 0 && idle[0].time < time ? idle.shift() : undefined;
    const connection = free?.wait(time - free.time) ?? connectWeb(scene, client, service, time, path);
    connection.fetch(scene.around(request, requestSpread), Math.min(200_000, scene.around(response, responseSpread)));
    if (scene.chance(reuse)) idle.push(connection);
    else connection.close();
  }
}

/** Health checks and devices that poll: the same small request, again and again, at a pace that harms nothing. */
export function polling(scene: Scene, host: Host): void {
  const [service, path, rate] = [webService(scene, host), randomPath(scene), scene.scale(0.1, 50)];
  const [request, response, style] = [
    scene.whole(40, 600),
    scene.whole(60, 6000),
    scene.pick(["connect", "hello", "fetch", "fetch", "reuse"]),
  ];
  for (const client of scene.hosts(scene.whole(1, 12))) {
    const kept = style === "reuse" ? connectWeb(scene, client, service, 0, path) : undefined;
    for (const time of scene.arrivals(style === "connect" ? Math.min(rate, 2) : rate, {
      from: scene.between(0, 2),
      steady: true,
    })) {
      const connection =
        kept?.wait(Math.max(0, time - kept.time)) ?? new Connection(scene, client, service, time, path);
      if (!kept && (style === "hello" || (style === "fetch" && service.tls))) connection.startTls();
      if (style === "fetch" || kept) connection.fetch(request, response);
      if (!kept) connection.close();
    }
  }
}

/** WebSockets, long polls and idle keep-alive connections: held open like a slow attack, but answered. */
export function heldConnections(scene: Scene, host: Host): void {
  const service = webService(scene, host);
  const clients = scene.hosts(scene.chance(0.3) ? 1 : scene.whole(10, 2000));
  const [interval, beat, style] = [scene.scale(3, 45), scene.whole(2, 120), scene.pick(["ping", "push", "probe"])];
  for (const time of scene.arrivals(scene.scale(0.3, clients.length > 1 ? 100 : 5))) {
    const connection = connectWeb(scene, scene.pick(clients), service, time, randomPath(scene));
    connection.fetch(scene.around(500, 0.3), scene.around(600, 0.8));
    while (connection.wait(interval).time < scene.seconds) {
      if (style === "probe") connection.keepAlive();
      else if (style === "ping") connection.request(beat).respond(beat);
      else connection.respond(scene.around(beat, 0.7), HTTP_OK);
    }
  }
}

/** A mirror or a crawler on a fast link: a few connections, each asking for one thing after another. */
export function crawling(scene: Scene, host: Host): void {
  const [service, client] = [webService(scene, host), scene.host()];
  const path = { roundTrip: scene.scale(0.0002, 0.02), speed: 1e9, ackEvery: scene.pick([2, 4, 10, 40]) };
  const [request, response] = [scene.whole(40, 500), scene.whole(500, 20_000)];
  const [requestSpread, responseSpread] = [scene.scale(0.01, 0.2), scene.scale(0.015, 1.2)];
  const lanes = Array.from({ length: scene.pick([1, 1, 1, 2, 4, 6]) }, () =>
    connectWeb(scene, client, service, 0, path),
  );
  for (let left = scene.whole(60, 5000); left > 0 && !scene.full; left--) {
    const size = Math.min(100_000, scene.around(response, responseSpread));
    lanes[left % lanes.length].fetch(scene.around(request, requestSpread), size).wait(scene.scale(0.0001, 0.002));
  }
  for (const lane of lanes) lane.close();
}

/** A page of thumbnails, or a script's batch of calls: all alike and all at once, and then over. */
export function burst(scene: Scene, host: Host): void {
  const [service, client] = [webService(scene, host), scene.host()];
  const path = { roundTrip: scene.scale(0.0002, 0.2), speed: 1e9, ackEvery: scene.pick([2, 4, 10]) };
  const [request, response, spread] = [scene.whole(40, 600), scene.whole(200, 10_000), scene.pick([0, 0.05, 0.4])];
  for (const time of scene.arrivals(0.03)) {
    const [requests, connections] = [scene.whole(40, 170), scene.pick([1, 1, 6, 20, 170])];
    const lanes = Array.from({ length: Math.min(requests, connections) }, (_, at) =>
      connectWeb(scene, client, service, time + at / 2000, path),
    );
    for (let left = requests; left > 0; left--)
      lanes[left % lanes.length].fetch(scene.around(request, spread / 3), scene.around(response, spread));
    for (const lane of lanes) lane.close();
  }
}

/** A script that polls or imports as fast as it is answered, on a few connections. Its requests are all alike. */
export function busyScript(scene: Scene, host: Host): void {
  const [service, client] = [webService(scene, host), scene.host()];
  const [rate, lanes, keepAlive] = [scene.scale(60, 700), scene.pick([1, 1, 2, 4]), scene.chance(0.6)];
  const path = {
    roundTrip: Math.min(scene.scale(0.0002, 0.02), lanes / rate / 6),
    speed: 1e9,
    ackEvery: scene.pick([2, 4, 40]),
  };
  const [request, response, spread] = [scene.whole(40, 900), scene.whole(100, 4000), scene.pick([0, 0, 0.01, 0.1])];
  const pool: Connection[] = [];
  let turn = 0;
  for (const time of scene.arrivals(rate, { steady: true })) {
    const lane = turn++ % lanes;
    if (!(keepAlive && pool[lane])) pool[lane] = connectWeb(scene, client, service, time, path);
    pool[lane].wait(Math.max(0, time - pool[lane].time));
    pool[lane].fetch(scene.around(request, spread), scene.around(response, spread));
    if (!keepAlive) pool[lane].close();
  }
}

/** Many users behind one address, each with a whole request that the server answers when it has news. */
export function longPolls(scene: Scene, host: Host): void {
  const [service, client, path] = [webService(scene, host), scene.host(), randomPath(scene)];
  const [wait, arrival, keepAlive] = [scene.scale(8, 90), scene.scale(0.1, 30), scene.chance(0.7)];
  const [request, response, spread] = [scene.whole(80, 900), scene.whole(100, 600), scene.pick([0, 0.02, 0.3])];
  for (let user = scene.whole(30, 600); user > 0 && !scene.full; user--) {
    let connection = connectWeb(scene, client, service, scene.between(0, arrival), path);
    while (
      connection.request(scene.around(request, spread), HTTP_GET).wait(wait * scene.between(0.8, 1.2)).time <
      scene.seconds
    ) {
      connection.respond(scene.around(response, spread), HTTP_OK);
      if (keepAlive) continue;
      connection.close();
      connection = connectWeb(scene, client, service, connection.time, path);
    }
  }
}
