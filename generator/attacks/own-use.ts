import { connectWeb, randomPath, webService } from "../connection.ts";
import { browsing } from "../ordinary/web.ts";
import type { Host, Scene } from "../scene.ts";

/** An attacker that also uses its victim as any client would, and browses: a little real traffic must not excuse it. */
export function ownUse(scene: Scene, victim: Host, attacker: Host): void {
  const [service, path] = [webService(scene, victim), randomPath(scene)];
  const [response, spread] = [scene.whole(200, 20_000), scene.pick([0, 0.5, 1.2])];
  const pool = Array.from({ length: scene.whole(1, 4) }, () => connectWeb(scene, attacker, service, 0, path));
  if (scene.chance(0.3)) browsing(scene, attacker, 0.05);
  for (const time of scene.arrivals(scene.scale(0.3, 40))) {
    const connection = scene.pick(pool);
    connection.wait(Math.max(0, time - connection.time));
    connection.fetch(scene.around(300, 0.3), Math.min(100_000, scene.around(response, spread)));
  }
}
