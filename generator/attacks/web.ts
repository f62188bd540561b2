import { connectWeb, failToConnect, HTTP_GET, HTTP_OK, webService } from "../connection.ts";
import type { Host, Scene } from "../scene.ts";

/** At fewer requests a second than this, one on a few connections is a busy script. */
const FAST = 1000;

export function httpFlood(
  scene: Scene,
  victim: Host,
  bots = scene.hosts(scene.chance(0.6) ? 1 : scene.whole(2, 100)),
): void {
  const service = webService(scene, victim);
  const rate = Math.max(scene.attackRate(150, 60_000), bots.length * 10);
  const perConnection = scene.pick([1, 1, scene.whole(2, 100), 1000, Number.POSITIVE_INFINITY]);
  const [request, response] = [scene.whole(16, 700), scene.whole(100, 16_000)];
  const requestSpread = scene.pick([0, 0, 0, 0.03, 0.15, 0.4]);
  // An overloaded server drops requests and connection attempts.
  const [serving, accepting] = [scene.pick([1, 1, 1, 0.7, 0.2, 0]), scene.pick([1, 1, 1, 0.8])];
  const lanes = Math.max(bots.length, Math.min(scene.whole(rate < FAST ? 7 : 1, 300), Math.ceil(rate / 3)));
  const path = {
    roundTrip: Math.min(scene.scale(0.0002, 0.1), lanes / rate / 3),
    speed: 1e9,
    ackEvery: scene.pick([1, 2, 4, 10, 40]),
  };
  const responseSpread = lanes > 8 ? scene.pick([0, 0, 0, 0.002, 0.03, 0.2]) : 0;
  const aborts = scene.chance(0.25);
  // Each connection's request waits in the server's queue behind the others.
  const queueing = rate < FAST || scene.chance(0.5) ? (0.7 * lanes) / rate : 0;
  const open = new Map<number, { connection: ReturnType<typeof connectWeb>; left: number }>();
  let turn = 0;
  for (const time of scene.arrivals(rate)) {
    const lane = turn++ % lanes;
    const bot = bots[lane % bots.length];
    if (!open.has(lane) && !scene.chance(accepting)) {
      failToConnect(scene, bot, service, time, false);
      continue;
    }
    const state = open.get(lane) ?? { connection: connectWeb(scene, bot, service, time, path), left: perConnection };
    const { connection } = state;
    open.set(lane, state);
    connection.wait(Math.max(0, time - connection.time)).request(scene.around(request, requestSpread), HTTP_GET);
    if (scene.chance(serving))
      connection.wait(perConnection === 1 ? queueing : 0).respond(scene.around(response, responseSpread), HTTP_OK);
    if (--state.left > 0) continue;
    open.delete(lane);
    if (aborts) connection.reset();
    else connection.close();
  }
}

/** Holds many connections open by trickling the headers or the body of a request that never ends. */
export function slowHttp(scene: Scene, victim: Host): void {
  const service = webService(scene, victim);
  const bots = scene.hosts(scene.chance(0.75) ? 1 : scene.whole(2, 30));
  const [sockets, interval, opening] = [scene.whole(50, 1500), scene.scale(2, 30), scene.whole(16, 400)];
  const [trickle, together, patience] = [scene.whole(1, 50), scene.chance(0.5), scene.pick([1e9, 1e9, 20, 60])];
  const path = { roundTrip: scene.scale(0.0003, 0.1) };
  const [method, parts] = [scene.pick([HTTP_GET, "POST /form HTTP/1.1"]), scene.pick([1, 1, 2, 3])];
  const hold = (bot: Host, start: number): void => {
    const connection = connectWeb(scene, bot, service, start, path).request(scene.around(opening, 0.05), method);
    for (let part = 1; part < parts; part++) connection.request(opening + 60);
    let next = together ? Math.ceil(connection.time / interval) * interval : connection.time + interval;
    for (; next < Math.min(scene.seconds, start + patience); next += interval) {
      connection.wait(Math.max(0, next - connection.time) + scene.between(0, 0.05)).request(scene.around(trickle, 0.2));
    }
    if (next >= scene.seconds) return;
    connection.wait(Math.max(0, start + patience - connection.time));
    connection.respond(300, "HTTP/1.1 408 Request Timeout").close();
    hold(bot, connection.time);
  };
  const pace = scene.scale(10, 3000);
  for (let socket = 0; socket < sockets && (socket < 50 || !scene.full); socket++)
    hold(scene.pick(bots), socket / pace);
}

/** Asks for a large page on many connections and reads almost none of it, so the server keeps probing a closed window. */
export function slowRead(scene: Scene, victim: Host): void {
  const [service, bot, path] = [webService(scene, victim), scene.host(), { roundTrip: scene.scale(0.0003, 0.15) }];
  const [request, taken, pace] = [scene.whole(100, 900), scene.whole(200, 3000), scene.scale(10, 500)];
  for (let socket = scene.whole(100, 1000), time = 0; socket > 0 && !scene.full; socket--, time += 1 / pace) {
    const connection = connectWeb(scene, bot, service, time, path).fetch(request, scene.around(taken, 0.15));
    for (let gap = 0.2 + path.roundTrip; connection.wait(gap).time < scene.seconds; gap *= 2) connection.keepAlive();
  }
}
