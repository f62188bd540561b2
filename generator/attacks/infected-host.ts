import { Connection } from "../connection.ts";
import { lookUp } from "../names.ts";
import type { Endpoint, Host, Scene } from "../scene.ts";

const LETTERS = "abcdefghijklmnopqrstuvwxyz";
const BASE32 = `${LETTERS}234567`;

const gibberish = (scene: Scene, alphabet: string, length: number): string =>
  Array.from({ length }, () => scene.random.pick(alphabet)).join("");

export function generatedDomains(scene: Scene, host: Host, resolver: Host): void {
  for (const time of scene.arrivals(1, { steady: true }))
    lookUp(scene, time, host, resolver, { name: `${gibberish(scene, LETTERS, 16)}.com` });
}

export function beacon(scene: Scene, host: Host, controller: Endpoint): void {
  for (let time = 0; time < scene.seconds; time += scene.between(48, 72))
    new Connection(scene, host, controller, time, { roundTrip: 0.08 }).request(212).respond(96).close();
}

export function dnsTunnel(scene: Scene, host: Host, resolver: Host, domain: string): void {
  for (const time of scene.arrivals(0.5)) {
    const name = `${gibberish(scene, BASE32, 56)}.${domain}`;
    lookUp(scene, time, host, resolver, { name, answer: gibberish(scene, BASE32, 24) });
  }
}
