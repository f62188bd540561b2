import { Connection, failToConnect } from "../connection.ts";
import type { Host, Scene } from "../scene.ts";

const PORTS = [22, 25, 143, 445, 1883, 3306, 3389, 5432, 6379, 25_565];

/** Connections that are opened only to take up the server's room: they say nothing, or junk that gets no answer. */
export function connectionFlood(
  scene: Scene,
  victim: Host,
  bots = scene.hosts(scene.chance(0.7) ? 1 : scene.whole(2, 30)),
): void {
  const server = { host: victim, port: scene.chance(0.75) ? scene.pick(PORTS) : scene.whole(1025, 60_000) };
  const [greeting, junk] = [scene.pick([0, scene.whole(20, 90)]), scene.pick([0, 0, scene.whole(1, 1000)])];
  const [ending, accepting] = [scene.pick(["close", "reset", "hold"]), scene.pick([1, 1, 0.8])];
  const path = { roundTrip: scene.scale(0.0002, 0.1) };
  for (const time of scene.arrivals(scene.attackRate(120, 30_000))) {
    if (!scene.chance(accepting)) {
      failToConnect(scene, scene.pick(bots), server, time, false);
      continue;
    }
    const connection = new Connection(scene, scene.pick(bots), server, time, path);
    if (greeting > 0) connection.respond(greeting);
    if (junk > 0) connection.request(junk);
    if (ending === "close") connection.close();
    else if (ending === "reset") connection.reset();
  }
}
