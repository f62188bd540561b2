import { describe, expect, test } from "vitest";
import { chooseTrafficInput, createDetector, detectIncidents, Network } from "weir-ids";
import { Dice } from "../../generator/dice.ts";
import { ZeekLogs } from "../../generator/zeek-logs.ts";
import { Home } from "../../src/incidents/direction.ts";
import { MemoryFleet, replayOf, sensorOf } from "../fleet/memory-fleet.ts";
import { jsonLines, scratchFolder, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const [HOST, RESOLVER, SERVER] = ["10.1.1.7", "10.1.1.53", "203.0.113.9"];
const [HOUR, TXT] = [3600, 16];
const dice = new Dice(17);
const text = (length, alphabet = "abcdefghijklmnopqrstuvwxyz234567") =>
  Array.from({ length }, () => dice.pick(alphabet)).join("");
let folders = 0;

/** Logs of `count` steps. Each is given its number, and its ends for a look-up and for a connection. */
function logsOf(count, wait, step, { jitter = 0, start = 0 } = {}) {
  const logs = new ZeekLogs(scratch(`${folders++}`));
  for (let [number, at] = [0, start]; number < count; number++, at += wait * (1 + dice.between(-jitter, jitter)))
    step(logs, { number, ask: { at, client: HOST, server: RESOLVER }, call: { at, client: HOST, server: SERVER } });
  return logs.close();
}

async function incidentsIn(folder, settings = {}) {
  const { reports } = await detectIncidents([folder], { memory: 32, ...settings });
  for (const { block, filter } of reports) expect([block, filter]).toEqual([[], undefined]);
  return reports.map(({ incident }) => incident);
}

const DOMAINS = ["qz-sync.example", "qz-static.example", "qz-files.example"];
const slowTunnel = (logs, { ask, number }) => logs.lookup(ask, `${text(12)}.${DOMAINS[number % 3]}`);
const generated = (logs, { ask }) => logs.lookup(ask, `${text(14, "abcdefghijklmnopqrstuvwxyz")}.com`);
const byName = (logs, { call }) =>
  logs.hello({ ...call, server: `198.51.100.${dice.whole(1, 200)}` }, "api.qz-sync.example");
const byAddress = (logs, { call }) => logs.connection({ ...call, port: 4444 }, 300, 500);

describe("a DNS tunnel", () => {
  test("that is slow, with short labels under three domains, is one incident that names them all", async () => {
    const found = await incidentsIn(logsOf(99, 120, slowTunnel));
    expect(found).toMatchObject([{ kind: "dns-tunnel", target: RESOLVER, events: 99, sources: [{ address: HOST }] }]);
    expect(found[0].names.toSorted()).toEqual(DOMAINS.toSorted());
  });

  test("is shown with its domain defanged, and without the data that it carried", () => {
    const folder = logsOf(40, 1, (logs, { ask }) =>
      logs.lookup(ask, `secret${text(50)}.<b>\\x1bx.example`, text(90), TXT),
    );
    const { stdout } = weir(["detect", folder]);
    expect(stdout).toContain("40 different names under \\x3cb\\x3e\\x1bx[.]example");
    expect(stdout).not.toMatch(/secret|<b>|Would block/);
    expect(jsonLines(weir(["detect", folder, "--json"]).stdout).at(-1)).toMatchObject({
      ...{ src_ip: HOST, dest_ip: RESOLVER, app_proto: "dns" },
      alert: { metadata: { kind: ["dns-tunnel"], names: ["\\x3cb\\x3e\\x1bx.example"], block: [] } },
    });
  });

  test("is found by a command in the answer to one name", async () => {
    const command = Buffer.from("cmd /c whoami /all", "utf16le").toString("base64");
    const poll = (logs, { ask, number }) => logs.lookup(ask, "c.qz-sync.example", number === 9 ? command : "ok", TXT);
    const found = await incidentsIn(logsOf(12, 60, poll));
    expect(found).toMatchObject([
      { kind: "dns-tunnel", reasons: expect.arrayContaining(["an answer reads as a shell command"]) },
    ]);
  });

  test("is found in flow records by the size of its queries", async () => {
    const queries = (bytes) =>
      logsOf(200, 1, (logs, { ask }) => logs.connection({ ...ask, port: 53 }, bytes, bytes + 16));
    expect(await incidentsIn(queries(250))).toMatchObject([{ kind: "dns-tunnel", events: 200 }]);
    expect(await incidentsIn(queries(60))).toEqual([]);
  });

  test.each([
    [
      "a popular reputation service",
      (logs, { ask }) => {
        logs.lookup(ask, `${text(60)}.${text(60)}.sophosxl.net`, text(30), TXT);
        logs.connection({ ...ask, port: 53 }, 190, 240);
      },
    ],
    ["addresses that were taken for names", (logs, { ask }) => logs.lookup(ask, `${text(20)}.10.100.3`)],
    [
      "an unknown block list",
      (logs, { ask, number }) => logs.lookup(ask, `${number}.${dice.whole(1, 250)}.51.198.bl.qz-lists.example`),
    ],
    [
      "an unknown content network",
      (logs, { ask, call }) => {
        const [name, server] = [`${text(16)}.qz-edge.example`, `198.51.100.${dice.whole(1, 200)}`];
        logs.lookup(ask, name, `edge.qz-edge.example,${server}`);
        logs.hello({ ...call, server }, name);
      },
    ],
    [
      "a mail server's checks of keys",
      (logs, { ask }) => logs.lookup(ask, `${text(32)}._domainkey.qz-mail.example`, text(200), TXT),
    ],
  ])("is not %s", async (_, step) => {
    expect(await incidentsIn(logsOf(200, 1, step))).toEqual([]);
  });
});

describe("generated domains", () => {
  test("are one incident, whichever resolvers are asked", async () => {
    const step = (logs, { ask, number }) =>
      generated(logs, { ask: { ...ask, server: number % 2 ? RESOLVER : "192.0.2.53" } });
    const found = await incidentsIn(logsOf(60, 2, step));
    expect(found).toMatchObject([{ kind: "generated-domains", events: 60, target: expect.stringMatching(/\.53$/) }]);
    expect(found[0].reasons[1]).toMatch(/^among them [a-z]{14}\[\.\]com, /);
  });

  test("are found when they are made of words", async () => {
    const words =
      "river stone winter bottle garden silver market narrow letter animal forget simple branch travel corner doctor".split(
        " ",
      );
    const step = (logs, { ask }) => logs.lookup(ask, `${dice.pick(words)}${dice.pick(words)}.net`);
    expect(await incidentsIn(logsOf(60, 2, step))).toMatchObject([{ kind: "generated-domains" }]);
  });

  test("are not a browser's tests of its network, or one dead name asked for again and again", async () => {
    const step = (logs, { ask }) => {
      for (const name of [text(10), `${text(10)}.lan`, `${text(10)}.myrouter`, "qzkxjwvbnmtr.com"])
        logs.lookup(ask, name);
    };
    expect(await incidentsIn(logsOf(100, 60, step))).toEqual([]);
  });
});

describe("a beacon", () => {
  const viaProxy = (logs, { call }) =>
    logs.request({ ...call, server: "10.1.1.2", port: 3128 }, "qz-sync.example", "qz-sync.example:443", "CONNECT");
  const borrowing = (logs, { ask, call }) => {
    logs.lookup(ask, "www.wikipedia.org", "192.0.2.80");
    logs.request(call, "www.bing.com");
  };

  test.each([
    ["an address", byAddress, { target: SERVER, targetPort: 4444 }],
    ["a name whose address changes", byName, { names: ["qz-sync.example"] }],
    ["a name through a proxy", viaProxy, { target: "10.1.1.2", names: ["qz-sync.example"] }],
    ["an address under a popular site's name", borrowing, { target: SERVER }],
    [
      "an address that never answers",
      (logs, { call }) => logs.connection({ ...call, port: 1177 }, 0),
      { target: SERVER },
    ],
  ])("to %s is one incident, with half of its wait as jitter", async (_, step, expected) => {
    const found = await incidentsIn(logsOf(200, 60, step, { jitter: 0.5 }));
    expect(found).toMatchObject([{ kind: "beacon", events: 200, sources: [{ address: HOST }], ...expected }]);
  });

  test.each([60, 120])("to a name on an exact timer of %d s is found within two hours", async (wait) => {
    expect(await incidentsIn(logsOf((2 * HOUR) / wait, wait, byName))).toMatchObject([{ kind: "beacon" }]);
  });

  test("stays one incident through a night's sleep", async () => {
    const step = (logs, { call, number }) =>
      byAddress(logs, { call: { ...call, at: call.at + (number >= 100 ? 14 * HOUR : 0) } });
    expect(await incidentsIn(logsOf(200, 60, step, { jitter: 0.2 }))).toMatchObject([{ kind: "beacon", events: 200 }]);
  });

  test("is found across runs that each see too little of it", async () => {
    const store = scratch("history.db");
    const found = [];
    for (let run = 0; run < 4; run++)
      found.push(await incidentsIn(logsOf(8, 450, byAddress, { start: run * HOUR }), { store }));
    expect([found[0], found[3]]).toMatchObject([[], [{ kind: "beacon" }]]);
  });

  test("to a dozen peers is four incidents, which name them all", async () => {
    const peers = Array.from({ length: 12 }, (_, at) => `${20 + at}.0.0.1`);
    const step = (logs, { call }) => peers.map((server) => byAddress(logs, { call: { ...call, server } }));
    const found = await incidentsIn(logsOf(60, 600, step, { jitter: 0.1 }));
    expect(found).toHaveLength(4);
    expect(found.flatMap(({ names, target }) => names ?? target).sort()).toEqual(peers);
  });

  test.each([
    ["a popular service", 60, (logs, { call }) => logs.hello(call, "events.data.microsoft.com")],
    ["a device's timer", 900, byName],
    ["a monitor within the site", 60, (logs, { call }) => byAddress(logs, { call: { ...call, server: "10.9.0.1" } })],
    ["a monitor from outside", 60, (logs, { call }) => byAddress(logs, { call: { ...call, client: "198.51.100.4" } })],
    [
      "an agent on every host",
      60,
      (logs, { call }) => {
        for (let host = 1; host <= 20; host++) byName(logs, { call: { ...call, client: `10.2.0.${host}` } });
      },
    ],
  ])("is not %s", async (_, wait, step) => {
    expect(await incidentsIn(logsOf(200, wait, step))).toEqual([]);
  });
});

describe("a fleet", () => {
  const everything = logsOf(
    150,
    60,
    (logs, step) => {
      for (const part of [slowTunnel, generated, byName, byAddress]) part(logs, step);
      logs.request({ ...step.call, server: "10.1.1.2", port: 3128 }, "qz-relay.example", "http://qz-relay.example/a");
      logs.request({ ...step.call, server: "198.51.100.250" }, "www.wikipedia.org");
    },
    { jitter: 0.3 },
  );
  const gist = (incidents) => incidents.map(({ kind, events, names }) => `${kind} ${events} ${names?.length}`).sort();

  async function fleetFinds(home) {
    const fleet = new MemoryFleet();
    const send = (partition, message) => fleet.take({ at: 0, partition, message });
    const { meter, end } = sensorOf("s", replayOf(1), 2, send, { home: new Home([Network.parse(home)]) });
    await chooseTrafficInput([everything], {}).feed(meter, {});
    end();
    return fleet.closed;
  }

  test("finds what one machine finds, and only of hosts at home", async () => {
    const alone = await incidentsIn(everything, { home: ["10.0.0.0/8"] });
    expect(alone.map(({ kind }) => kind).sort()).toEqual([
      "beacon",
      "beacon",
      "beacon",
      "dns-tunnel",
      "generated-domains",
    ]);
    expect(gist(await fleetFinds("10.0.0.0/8"))).toEqual(gist(alone));
    expect(await fleetFinds(RESOLVER)).toEqual([]);
  });
});

test.each([
  [false, ["dns-tunnel"]],
  [true, []],
])("large answers to one name are a tunnel only if the host asked for them (unasked: %s)", async (unasked, kinds) => {
  const found = [];
  const detector = await createDetector({ onIncident: ({ state, kind }) => state === "closed" && found.push(kind) });
  const ends = { client: HOST, clientPort: 22, server: SERVER, serverPort: 53, protocol: 17, proved: false };
  for (let at = 0; at < 40; at++) {
    const answer = { query: "qz-sync.example", queryType: TXT, result: 0, answers: [text(250), text(250)], unasked };
    detector.observe({ type: "dns", time: (1_767_225_600 + at) * 1e6, ends, ...answer });
  }
  detector.finish();
  expect(found).toEqual(kinds);
});

test("calibrating on one domain's tunnel leaves the host's other tunnels to be found", async () => {
  const tunnelTo = (domain) =>
    logsOf(99, 1, (logs, { ask }) => logs.lookup(ask, `${text(50)}.${domain}`, text(90), TXT));
  const model = scratch("site.weir");
  expect(weir(["calibrate", tunnelTo(DOMAINS[0]), "-o", model]).status).toBe(0);
  const found = await Promise.all(DOMAINS.slice(0, 2).map((domain) => incidentsIn(tunnelTo(domain), { model })));
  expect(found).toMatchObject([[], [{ kind: "dns-tunnel", names: [DOMAINS[1]] }]]);
});
