import { Connection } from "../connection.ts";
import { anyLogin } from "../logins.ts";
import type { Host, Scene } from "../scene.ts";

export function passwordGuessing(
  scene: Scene,
  victim: Host,
  guessers = scene.hosts(scene.chance(0.85) ? 1 : scene.whole(2, 30)),
  login = anyLogin(scene),
  rate = scene.scale(0.12, 60),
): void {
  const tries = scene.pick([1, 1, 2, 3, 3, 6]);
  const [delay, aborts] = [scene.chance(0.6) ? scene.between(1, 3) : scene.scale(0.005, 0.5), scene.chance(0.25)];
  const path = { roundTrip: scene.scale(0.0003, 0.2), ackEvery: scene.pick([2, 4]) };
  const parallel = rate > 1 ? scene.pick([1, 1, 4, 16]) : 1;
  for (const time of scene.arrivals(rate / parallel, { steady: scene.chance(0.7) })) {
    for (let task = 0; task < parallel; task++) {
      const connection = new Connection(
        scene,
        scene.pick(guessers),
        { host: victim, port: login.port },
        time + task / 100,
        path,
      );
      login.greet(connection);
      for (let attempt = 0; attempt < tries; attempt++)
        login.attempt(connection, delay * scene.between(0.8, 1.2), false);
      if (aborts) connection.reset();
      else connection.close();
    }
  }
}
