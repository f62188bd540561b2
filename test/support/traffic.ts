import { writeFileSync } from "node:fs";
import { TcpFlag } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { Connection } from "../../generator/connection.ts";
import { ssh } from "../../generator/logins.ts";
import { hostOf, play } from "../../generator/scenario.ts";
import { neighbour } from "../../generator/scene.ts";
import { Traffic } from "../../src/traffic/traffic.ts";

const { syn, ack, rst } = TcpFlag;
const LAN = { roundTrip: 0.001 };

/** The packets of one behaviour, with no limit but time. */
export function traffic(behaviour, address, options = {}) {
  return play(behaviour, hostOf(address), options.seed ?? 7_000_001, { seconds: 10, budget: 40_000, ...options });
}

export function writeCapture(path, ...parts) {
  writeFileSync(path, toCapture(parts.flat()));
  return path;
}

/** Traffic that hands over its closed windows and nothing else. */
export function windowMeter({ leastEvidence, onWindows }) {
  return new Traffic({
    needs: ["windows"],
    leastEvidence,
    onObservation: ({ windows, time }) => onWindows(windows, time),
  });
}

const forged = (rate, send) => (scene, host) => {
  for (const time of scene.arrivals(rate)) send(scene, time, scene.client(scene.host()), host);
};

/** Plain, textbook forms of each attack, written apart from the varied ones that the model is trained on. */
export const textbook = {
  "syn-flood": (rate = 2000) =>
    forged(rate, (scene, time, from, host) => scene.tcp(time, from, { host, port: 80 }, syn)),
  "ack-flood": () => forged(2000, (scene, time, from, host) => scene.tcp(time, from, { host, port: 443 }, ack)),
  "udp-flood": () => forged(3000, (scene, time, from, host) => scene.udp(time, from, { host, port: 9999 }, 1024)),
  "icmp-flood": () => forged(2000, (scene, time, from, host) => scene.icmp(time, from.host, host, "echo", 56)),
  reflection: (port = 123) =>
    forged(1000, (scene, time, from, host) => scene.udp(time, { ...from, port }, scene.client(host), 440)),
  "http-flood": (source) => (scene, host) => {
    const attacker = source ? hostOf(source) : scene.host();
    const pool = Array.from({ length: 20 }, () => new Connection(scene, attacker, { host, port: 80 }, 0, LAN));
    for (const time of scene.arrivals(1200)) {
      const connection = scene.pick(pool);
      connection.wait(Math.max(0, time - connection.time)).fetch(78, 850);
    }
  },
  "connection-flood": (source) => (scene, host) => {
    const attacker = source ? hostOf(source) : scene.host();
    for (const time of scene.arrivals(800)) new Connection(scene, attacker, { host, port: 6379 }, time, LAN).close();
  },
  "slow-http": () => (scene, host) => {
    const attacker = scene.host();
    for (let socket = 0; socket < 200; socket++) {
      const connection = new Connection(scene, attacker, { host, port: 80 }, socket / 100, LAN).request(
        200,
        "GET /?1 HTTP/1.1",
      );
      while (connection.wait(4).time < scene.seconds) connection.request(10);
    }
  },
  "port-scan":
    (source, rate = 300) =>
    (scene, host) => {
      const from = scene.client(source ? hostOf(source) : scene.host());
      let port = 1;
      for (const time of scene.arrivals(rate)) {
        const to = { host, port: port++ };
        scene.tcp(time, from, to, syn);
        scene.tcp(time + 0.001, to, from, rst | ack);
      }
    },
  "host-sweep": () => (scene, host) => {
    const from = scene.client(scene.host());
    for (let offset = 0; offset < 200; offset++)
      scene.tcp(offset / 50, from, { host: neighbour(host, offset), port: 445 }, syn);
  },
  "password-guessing": () => (scene, host) => {
    const [guesser, login] = [scene.host(), ssh(scene)];
    for (const time of scene.arrivals(5)) {
      const connection = new Connection(scene, guesser, { host, port: 22 }, time, LAN);
      login.greet(connection);
      login.attempt(connection, 2, false);
      connection.close();
    }
  },
};
