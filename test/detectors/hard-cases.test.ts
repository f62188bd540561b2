import { expect, test } from "vitest";
import { createDetector, TcpFlag } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { Connection, closedPort, failToConnect } from "../../generator/connection.ts";
import { hostOf } from "../../generator/scenario.ts";
import { neighbour } from "../../generator/scene.ts";
import { forEachPacket, incidentsIn } from "../../recipes/detector/incidents.ts";
import { textbook, traffic } from "../support/traffic.ts";

const SERVER = "192.0.2.10";
const ATTACKER = "203.0.113.66";
const attacker = hostOf(ATTACKER);
const incidents = (...parts) => incidentsIn(toCapture(parts.flat()));
const outline = (found) => found.map(({ kind, target }) => `${kind} ${target}`).sort();

test("forged packets on a real client's connection do not inherit its handshake", async () => {
  const framing = (scene, host) => {
    new Connection(scene, attacker, { host, port: 80 }, 0, { roundTrip: 0.01 });
    const { from, to } = scene.packets[0];
    for (const time of scene.arrivals(20_000, { from: 1 })) scene.tcp(time, from, to, TcpFlag.ack);
  };
  const [{ sources }] = await incidents(traffic(framing, SERVER));
  expect(sources).toMatchObject([{ address: ATTACKER, provedHandshake: false }]);
});

test("a ping flood is found when the capture starts on a reply", async () => {
  const pings = (scene, host) => {
    for (const time of scene.arrivals(5000)) {
      scene.icmp(time, host, attacker, "echoReply", 1000);
      scene.icmp(time + 1e-5, attacker, host, "echo", 1000);
    }
  };
  expect(outline(await incidents(traffic(pings, SERVER)))).toEqual([`icmp-flood ${SERVER}`]);
});

test("a flood of ICMP errors cannot hide by quoting one real conversation", async () => {
  const errors = (scene, host) => {
    const { from, to } = scene.udp(0, scene.client(attacker), { host, port: 53 }, 30);
    const answer = scene.udp(0.001, to, from, 60);
    for (const time of scene.arrivals(5000)) scene.refuse(answer, time);
  };
  expect(outline(await incidents(traffic(errors, SERVER)))).toEqual([`icmp-flood ${SERVER}`]);
});

test("a server's SYN-ACKs, captured without the SYNs, are not its scan of the client", async () => {
  const answers = (scene, host) => {
    for (const time of scene.arrivals(500))
      scene.tcp(time, { host, port: 80 }, scene.client(attacker), TcpFlag.syn | TcpFlag.ack);
  };
  expect(await incidents(traffic(answers, SERVER))).toEqual([]);
});

test("a server's resets, captured without what it refused, are no attack on the sender", async () => {
  const resets = TcpFlag.rst | TcpFlag.ack;
  const toFlooder = (scene, host) => {
    for (const time of scene.arrivals(500)) scene.tcp(time, { host, port: 80 }, scene.client(attacker), resets);
  };
  const toScanner = (scene, host) => {
    const scanner = scene.client(attacker);
    for (let port = 1; port < 2000; port++) scene.tcp(port / 400, { host, port }, scanner, resets);
  };
  for (const answers of [toFlooder, toScanner]) expect(await incidents(traffic(answers, SERVER))).toEqual([]);
});

test("resets from forged sources are still a flood", async () => {
  const flood = (scene, host) => {
    for (const time of scene.arrivals(2000))
      scene.tcp(time, scene.client(scene.host()), { host, port: 80 }, TcpFlag.rst);
  };
  expect(await incidents(traffic(flood, SERVER))).toMatchObject([{ kind: "ack-flood" }]);
});

test.each([86_400e6, -100e6])("packets stamped %i µs wrong neither split nor hide an incident", async (error) => {
  const flood = traffic(textbook["syn-flood"](), SERVER, { seconds: 3 });
  const reports = [];
  const detector = await createDetector({ onIncident: (incident) => reports.push(incident) });
  let count = 0;
  forEachPacket(toCapture(flood), (packet) => {
    if (++count % 10 === 5) packet.time += error;
    detector.addPacket(packet);
  });
  detector.finish();
  expect(reports.filter(({ state }) => state === "closed")).toMatchObject([
    { kind: "syn-flood", packets: flood.length },
  ]);
});

test("a flood that fills the tables does not hide a slow scan of another host", async () => {
  const flood = traffic(textbook["syn-flood"](100_000), "192.0.2.11", { delay: 8, budget: 270_000 });
  const scan = traffic(textbook["port-scan"](ATTACKER, 0.6), SERVER, { seconds: 59 });
  const found = await incidents(flood, scan);
  expect(found.find(({ target }) => target === SERVER)).toMatchObject({ kind: "port-scan", packets: scan.length / 2 });
});

test("a flood spread over a subnet is one incident", async () => {
  const carpet = (scene, host) => {
    for (const time of scene.arrivals(60_000)) {
      scene.tcp(
        time,
        scene.client(scene.host()),
        { host: neighbour(host, scene.random.below(200)), port: 80 },
        TcpFlag.syn,
      );
    }
  };
  expect(outline(await incidents(traffic(carpet, "192.0.2.0", { budget: 60_000 })))).toEqual([
    "syn-flood 192.0.2.0/24",
  ]);
});

test("a scan among many decoys is one incident", async () => {
  const decoys = Array.from({ length: 20 }, (_, at) =>
    traffic(textbook["port-scan"](`203.0.113.${at + 1}`), SERVER, { seconds: 2, seed: at }),
  );
  expect(await incidents(...decoys)).toHaveLength(1);
});

test("sweeps of two distant networks keep their own targets", async () => {
  const sweep = (network, delay) =>
    traffic(textbook["host-sweep"](), network, { delay }).map((packet) => ({
      ...packet,
      from: { ...packet.from, host: attacker },
    }));
  expect(outline(await incidents(sweep("10.1.1.0", 0), sweep("192.168.1.0", 10)))).toEqual([
    "host-sweep 10.1.1.0/24",
    "host-sweep 192.168.1.0/24",
  ]);
});

test("a second scan does not count the first one's packets", async () => {
  const scans = [2, 45].map((delay) =>
    traffic(textbook["port-scan"](ATTACKER), SERVER, { seconds: 2, delay, seed: delay }),
  );
  expect((await incidents(...scans)).map(({ packets }) => packets)).toEqual(scans.map((scan) => scan.length / 2));
});

test("a scan and the flood that follows it from the same source are both reported", async () => {
  const scan = traffic(textbook["port-scan"](ATTACKER), SERVER, { seconds: 2 });
  const flood = traffic(textbook["http-flood"](ATTACKER), SERVER, { seconds: 3, delay: 20 });
  expect(outline(await incidents(scan, flood))).toEqual([`http-flood ${SERVER}`, `port-scan ${SERVER}`]);
});

test("a blocked source's unanswered retries do not make it the service's ordinary client", async () => {
  const retries = (scene, host) => {
    for (const time of scene.arrivals(0.3)) failToConnect(scene, attacker, { host, port: 80 }, time, false);
  };
  const flood = traffic(textbook["http-flood"](ATTACKER), SERVER, { seconds: 2, delay: 130 });
  const found = await incidents(traffic(retries, SERVER, { seconds: 80 }), flood);
  expect(found.at(-1).sources).toMatchObject([{ address: ATTACKER, ordinaryShare: undefined }]);
});

const browsingSite = (scene, host) => {
  const connection = new Connection(scene, attacker, { host, port: 80 }, 0, { roundTrip: 0.01 });
  for (const time of scene.arrivals(5)) {
    connection.wait(Math.max(0, time - connection.time)).fetch(scene.around(300, 0.3), scene.around(20_000, 1));
  }
};

test("a scan is found beside its source's ordinary connection, which does not prove the scan its own", async () => {
  const found = await incidents(
    traffic(browsingSite, SERVER, { seed: 5 }),
    traffic(textbook["port-scan"](ATTACKER, 40), SERVER),
  );
  expect(found).toMatchObject([{ kind: "port-scan", sources: [{ address: ATTACKER, provedHandshake: false }] }]);
});

test.each([40, 3000])("a long scan at %i ports a second is not named a flood", async (rate) => {
  const scan = traffic(textbook["port-scan"](ATTACKER, rate), SERVER, { seconds: 80 });
  expect(outline(await incidents(scan))).toEqual([`port-scan ${SERVER}`]);
});

test("connections opened all at once are slow HTTP, and no grounds for a block until they trickle, as long polls do not", async () => {
  const opening = (trickles) => (scene, host) => {
    for (let socket = 0; socket < 200; socket++) {
      const connection = new Connection(scene, attacker, { host, port: 80 }, socket / 10_000, { roundTrip: 0.0002 });
      connection.request(38, "GET /?1 HTTP/1.1");
      for (let part = 0; part < trickles; part++) connection.wait(10).request(11);
    }
  };
  for (const trickles of [0, 3]) {
    const found = await incidents(traffic(opening(trickles), SERVER));
    expect(outline(found)).toEqual([`slow-http ${SERVER}`]);
    expect(found[0].sources[0].grounds !== undefined).toBe(trickles > 0);
  }
});

test.each([
  ["a flood from one socket at a closed port is found, and counted whole", 22_000, 1],
  ["video that goes on while its receiver is down is no flood", 900, 0],
])("%s", async (_, rate, count) => {
  const send = (scene, host) => {
    const [from, refuse] = [scene.client(attacker), closedPort(scene)];
    for (const time of scene.arrivals(rate, { steady: true }))
      refuse(scene.udp(time, from, { host, port: 7001 }, 1316));
  };
  const packets = traffic(send, SERVER, { seconds: 3, budget: 80_000 });
  const sent = packets.filter(({ to }) => to.port === 7001).length;
  expect(await incidents(packets)).toMatchObject(Array(count).fill({ kind: "udp-flood", packets: sent }));
});
