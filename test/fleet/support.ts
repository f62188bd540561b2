import { TcpFlag } from "weir-ids";
import { Connection } from "../../generator/connection.ts";
import { plainLogin } from "../../generator/logins.ts";
import { webServer } from "../../generator/ordinary/web.ts";
import { hostOf } from "../../generator/scenario.ts";
import { neighbour } from "../../generator/scene.ts";
import { textbook, traffic } from "../support/traffic.ts";

const { syn, ack, rst } = TcpFlag;
export const THIN_TARGET = "192.0.2.77";

/** Twelve wrong passwords: three for each of four sensors, as a person might type. */
const thinGuessing = (scene, host) => {
  const login = plainLogin(scene, 21);
  for (let guess = 0; guess < 12; guess++) {
    const connection = new Connection(scene, hostOf("203.0.113.9"), { host, port: 21 }, 0.2 + guess * 10, {
      roundTrip: 0.001,
    });
    login.greet(connection);
    login.attempt(connection, 2, false);
    connection.close();
  }
};

/** Its own window falls in one partition, and the scans of its hosts in all of them. */
const sweepWithScans = (scene, host) => {
  const from = scene.client(hostOf("203.0.113.44"));
  for (let probe = 0; probe < 24 * 60; probe++) {
    const to = { host: neighbour(host, probe % 24), port: 1 + Math.floor(probe / 24) };
    scene.tcp(probe / 200, from, to, syn);
    scene.tcp(probe / 200 + 0.001, to, from, rst | ack);
  }
};

/** Two minutes of ordinary traffic and five attacks, in order of time. */
export function busyNetwork() {
  return [
    traffic((scene, host) => webServer(scene, host, 2), "192.0.2.10", { seconds: 120, budget: 6000 }),
    traffic(thinGuessing, THIN_TARGET, { seconds: 120, seed: 7_000_002 }),
    traffic(textbook["syn-flood"](150), "192.0.2.20", { delay: 10, seconds: 90 }),
    traffic(sweepWithScans, "198.51.100.1", { delay: 30 }),
    traffic(textbook["port-scan"]("203.0.113.7", 40), "192.0.2.30", { delay: 20, seconds: 80 }),
    traffic(textbook["http-flood"]("203.0.113.5"), "192.0.2.40", { delay: 70, seconds: 4 }),
  ]
    .flat()
    .sort((a, b) => a.time - b.time);
}

/** Deals the conversations of each pair of hosts in turn, as a load balancer would. */
export function deal(packets, hands) {
  const dealt = Array.from({ length: hands }, () => []);
  const [owners, turns] = [new Map(), new Map()];
  for (const packet of packets) {
    const ends = [packet.from, packet.to];
    const pair = `${ends.map(({ host }) => `${host}`).sort()}`;
    const conversation = `${packet.protocol} ${ends.map(({ host, port }) => `${host}:${port}`).sort()}`;
    if (!owners.has(conversation)) {
      turns.set(pair, (turns.get(pair) ?? owners.size) + 1);
      owners.set(conversation, turns.get(pair) % hands);
    }
    dealt[owners.get(conversation)].push(packet);
  }
  return dealt;
}
