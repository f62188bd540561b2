import { describe, expect, test } from "vitest";
import { decideBlocks, TcpFlag } from "weir-ids";
import { faintFlood } from "../../generator/attacks/floods.ts";
import { toCapture } from "../../generator/capture-file.ts";
import { Connection, connectWeb, failToConnect } from "../../generator/connection.ts";
import { chooseExporter } from "../../generator/exporter.ts";
import { resolver } from "../../generator/ordinary/datagrams.ts";
import { keepAlives, loadBalancer, mailServer, natGateway } from "../../generator/ordinary/site.ts";
import { hostOf } from "../../generator/scenario.ts";
import { member } from "../../generator/scene.ts";
import { incidentsIn } from "../../recipes/detector/incidents.ts";
import { incidentsInFleet } from "../fleet/memory-fleet.ts";
import { textbook, traffic } from "../support/traffic.ts";

const SERVER = "198.18.4.10";
const ATTACKER = "203.0.113.66";
const { syn, rst, ack } = TcpFlag;
const incidents = (packets, style) => incidentsIn(toCapture(packets), undefined, style && chooseExporter(style, 1));
const outline = (found) => found.map(({ kind, target }) => `${kind} ${target}`);
const inbound = (packets) => packets.filter(({ to }) => `${to.host}` === `${hostOf(SERVER)}`);

const retrying = (scene, host) => {
  const clients = scene.hosts(50);
  for (const time of scene.arrivals(100)) failToConnect(scene, scene.pick(clients), { host, port: 5432 }, time, true);
};
const steadySweep = (scene, host) => {
  const scanner = scene.client(hostOf(ATTACKER));
  let turn = 0;
  for (const time of scene.arrivals(20, { steady: true }))
    scene.tcp(time, scanner, { host: member(host, 65_536, turn++), port: 22 }, syn);
};

describe.each([undefined, "zeek", "one-way"])("from packets or %s records", (style) => {
  test.each([
    ["50 clients retrying a refused port", () => traffic(retrying, SERVER, { seconds: 70 })],
    ["a NAT gateway", () => traffic((scene, host) => natGateway(scene, host, 1000), SERVER, { budget: 60_000 })],
    ["a load balancer", () => traffic((scene, host) => loadBalancer(scene, host, 1000), SERVER, { budget: 60_000 })],
    ["a mail server", () => traffic((scene, host) => mailServer(scene, host, 20), SERVER, { seconds: 70 })],
    [
      "keep-alives in one direction",
      () => inbound(traffic((scene, host) => keepAlives(scene, host, 5000), SERVER, { seconds: 70 })),
    ],
    ["a resolver's answers alone", () => inbound(traffic(resolver, SERVER, { seconds: 70 }))],
  ])("%s raise nothing", async (_, make) => {
    expect(outline(await incidents(make(), style))).toEqual([]);
  });

  test("one steady sweep is one incident", async () => {
    expect(await incidents(traffic(steadySweep, SERVER, { seconds: 400 }), style)).toMatchObject([
      { kind: "host-sweep" },
    ]);
  });
});

test.each([
  ["tcp", "syn-flood"],
  ["udp", "udp-flood"],
])("a forged flood of 50 %s packets a second is found", async (protocol, kind) => {
  const flood = traffic((scene, host) => faintFlood(scene, host, protocol, 50), SERVER, { seconds: 20 });
  expect(outline(await incidents(flood))).toEqual([`${kind} ${SERVER}`]);
});

test("3,500 resets a second from one source to port 53 are a flood", async () => {
  const resets = (scene, host) => {
    for (const time of scene.arrivals(3500)) scene.tcp(time, scene.client(hostOf(ATTACKER)), { host, port: 53 }, rst);
  };
  expect(outline(await incidents(traffic(resets, SERVER)))).toEqual([`ack-flood ${SERVER}`]);
});

test("80 refused SYNs in 8 s are no flood", async () => {
  const knocks = (scene, host) => {
    for (let at = 0; at < 80; at++) {
      const { from, to } = scene.tcp(at / 10, scene.client(hostOf(ATTACKER)), { host, port: 443 }, syn);
      scene.tcp(at / 10 + 0.001, to, from, rst | ack);
    }
  };
  expect(await incidents(traffic(knocks, SERVER))).toEqual([]);
});

describe.each([
  [1024, "198.18.4.0/22"],
  [65_536, "198.18.0.0/16"],
])("spread over %i hosts", (size, range) => {
  const spread = (send) => (scene, host) => {
    for (const time of scene.arrivals(5000))
      send(scene, time, scene.host(), member(host, size, scene.random.below(size)));
  };

  test.each([
    ["syn-flood", (scene, time, from, host) => scene.tcp(time, scene.client(from), { host, port: 80 }, syn)],
    ["reflection", (scene, time, from, host) => scene.udp(time, { host: from, port: 123 }, scene.client(host), 440)],
  ])("a %s is one incident", async (kind, send) => {
    expect(outline(await incidents(traffic(spread(send), SERVER, { budget: 100_000, seconds: 20 })))).toEqual([
      `${kind} ${range}`,
    ]);
  });
});

test.each(["http-flood", "connection-flood"])(
  "a %s is blocked once it has lasted, and a burst is only reported",
  async (kind) => {
    const decision = async (seconds) => {
      const found = await incidents(traffic(textbook[kind](ATTACKER), SERVER, { seconds }));
      expect(outline(found)).toEqual([`${kind} ${SERVER}`]);
      return decideBlocks(found[0], { protections: [] });
    };
    expect(await decision(1)).toEqual({
      block: [],
      spared: [{ address: ATTACKER, reason: expect.stringContaining("burst") }],
    });
    expect((await decision(4)).block).toEqual([ATTACKER]);
  },
);

const alikeRequests = (connections, rate) => (scene, host) => {
  const path = { roundTrip: 0.0002 };
  const pool = Array.from(
    { length: connections },
    () => new Connection(scene, hostOf(ATTACKER), { host, port: 80 }, 0, path),
  );
  let turn = 0;
  for (const time of scene.arrivals(rate)) {
    const connection = pool[turn++ % connections];
    connection.wait(Math.max(0, time - connection.time)).fetch(78, 850);
  }
};
const blocksOf = (found) => found.flatMap((incident) => decideBlocks(incident, { protections: [] }).block);

test.each([
  [1, 490, []],
  [50, 490, []],
  [4, 3000, []],
  [200, 490, [ATTACKER]],
  [50, 2000, [ATTACKER]],
])(
  "like requests on %i connections at %i a second are blocked only if they crowd others out",
  async (connections, rate, blocked) => {
    const packets = traffic(alikeRequests(connections, rate), SERVER, { seconds: 12, budget: 40_000 });
    expect(blocksOf(await incidents(packets))).toEqual(blocked);
  },
);

test("connections that trickle their requests are blocked, and ones that stream data or wait for an answer are not", async () => {
  const held = (bytes) => (scene, host) => {
    for (let socket = 0; socket < 300; socket++) {
      const connection = new Connection(scene, hostOf(ATTACKER), { host, port: 80 }, socket / 100, {
        roundTrip: 0.001,
      });
      connection.request(200, "GET /poll HTTP/1.1");
      while (bytes && connection.wait(5).time < scene.seconds) connection.request(bytes);
      if (!bytes) connection.wait(45).respond(200, "HTTP/1.1 200 OK").request(200, "GET /poll HTTP/1.1");
    }
  };
  expect(blocksOf(await incidents(traffic(held(10), SERVER, { seconds: 30 })))).toEqual([ATTACKER]);
  expect(blocksOf(await incidents(traffic(held(90), SERVER, { seconds: 30 })))).toEqual([]);
  expect(blocksOf(await incidents(traffic(held(0), SERVER, { seconds: 50 })))).toEqual([]);
});

test.each([80, 443])("an office's WebSockets that send heartbeats to port %i are not blocked", async (port) => {
  const office = (scene, host) => {
    for (let user = 0; user < 200; user++) {
      const connection = connectWeb(scene, hostOf(ATTACKER), { host, port, tls: port === 443 }, user / 100, {
        roundTrip: 0.001,
      });
      connection.request(230, "GET /chat HTTP/1.1").respond(129, "HTTP/1.1 101 Switching Protocols");
      while (connection.wait(4).time < scene.seconds) connection.request(7);
    }
  };
  expect(blocksOf(await incidents(traffic(office, SERVER, { seconds: 70 })))).toEqual([]);
});

test("a scan of one port in five minutes is one incident", async () => {
  const scan = traffic(textbook["port-scan"](ATTACKER, 1 / 300), SERVER, { seconds: 6 * 3600 });
  expect(await incidents(scan)).toMatchObject([{ kind: "port-scan", packets: scan.length / 2 }]);
});

test("a flood does not become the usual load, and so excuse the next one", async () => {
  const floods = [ATTACKER, "203.0.113.67"].map((source, at) =>
    traffic(textbook["http-flood"](source), SERVER, { delay: 45 * at, seconds: at ? 5 : 20, budget: 100_000 }),
  );
  const [incident] = await incidents(floods.flat());
  expect(decideBlocks(incident, { protections: [] }).block).toEqual([ATTACKER, "203.0.113.67"]);
});

test("a burst is not taken to have lasted since its client's first request", async () => {
  const flood = (options) => traffic(textbook["http-flood"](ATTACKER), SERVER, options);
  const [incident] = await incidents([...flood({ seconds: 0.01 }), ...flood({ delay: 3.2, seconds: 1.5 })]);
  expect(decideBlocks(incident, { protections: [] })).toMatchObject({
    block: [],
    spared: [{ reason: expect.stringContaining("burst") }],
  });
});

test("a scanner is blocked although the open ports greet it", async () => {
  const scan = (scene, host) => {
    for (let port = 1; port <= 200; port++) {
      const [from, to, time] = [hostOf(ATTACKER), { host, port }, port / 20];
      if (port === 21 || port === 22) new Connection(scene, from, to, time, { roundTrip: 0.001 }).respond(30).close();
      else failToConnect(scene, from, to, time, true);
    }
  };
  const [incident] = await incidents(traffic(scan, SERVER));
  expect(decideBlocks(incident, { protections: [] }).block).toEqual([ATTACKER]);
});

test.each([
  ["a mirror of small files is spared", (at) => `/files/${at}.txt`, 200, []],
  ["so is one from a host that has polled a page", (at) => (at < 11_500 ? "/health" : `/files/${at}.txt`), 200, []],
  ["a flood that varies its query is blocked", (at) => `/?${at}`, 200, [ATTACKER]],
  ["so is one that goes round a list of pages", (at) => `/page/${at % 200}`, 200, [ATTACKER]],
  ["and one that makes its paths up", (at) => `/x/${at}`, 403, [ATTACKER]],
])("%s, by one machine and by a fleet", async (_, pathOf, status, blocked) => {
  const fetchAll = (scene, host) => {
    const connect = () => new Connection(scene, hostOf(ATTACKER), { host, port: 80 }, 0, { roundTrip: 0.0002 });
    const pool = Array.from({ length: 32 }, connect);
    const answer = `HTTP/1.1 ${status} X\r\nContent-Length: 400\r\n\r\n${"z".repeat(400)}`;
    let turn = 10_000;
    for (const time of scene.arrivals(2000)) {
      const [connection, request] = [pool[turn % 32], `GET ${pathOf(turn++)} HTTP/1.1\r\nHost: a\r\n\r\n`];
      connection
        .wait(Math.max(0, time - connection.time))
        .request(request.length, request)
        .respond(answer.length, answer);
    }
  };
  const capture = toCapture(traffic(fetchAll, SERVER, { seconds: 5 }), { wholePayloads: true });
  for (const found of [await incidentsIn(capture), incidentsInFleet(capture)]) {
    const flood = found.find(({ kind }) => kind === "http-flood");
    expect(decideBlocks(flood, { protections: [] }).block).toEqual(blocked);
  }
});
