import { mkdirSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { decideBlocks, detectIncidents } from "weir-ids";
import { jsonLines, scratchFolder, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const [HOST, RESOLVER, SITE] = ["10.0.0.5", "10.0.0.53", "203.0.113.9"];
const LURE = "paypal-account-verify.secure-login-000.top";
const OTHER_LURE = "appleid-unlock.com-signin-000.cfd";

const row = (second, server, port, fields) => ({
  ts: 1_767_225_600 + second,
  uid: `C${second}`,
  "id.orig_h": HOST,
  "id.orig_p": 40_000 + second,
  "id.resp_h": server,
  "id.resp_p": port,
  ...fields,
});
const lookUp = (second, query, more) =>
  row(second, RESOLVER, 53, { proto: "udp", trans_id: second, query, qtype: 1, rcode: 0, answers: [SITE], ...more });
const hello = (second, server_name, more) => row(second, SITE, 443, { server_name, established: true, ...more });
const request = (second, host, more) =>
  row(second, SITE, 80, {
    trans_depth: 1,
    request_body_len: 0,
    response_body_len: 9,
    method: "GET",
    host,
    uri: "/",
    status_code: 200,
    ...more,
  });

let folders = 0;
function zeekLogs(logs) {
  const folder = scratch(`logs-${folders++}`);
  mkdirSync(folder);
  for (const [name, rows] of Object.entries(logs))
    writeFileSync(`${folder}/${name}.log`, rows.map((one) => `${JSON.stringify(one)}\n`).join(""));
  return folder;
}
const incidentsOf = async (logs) => (await detectIncidents([zeekLogs(logs)])).reports.map(({ incident }) => incident);

test.each([
  ["a look-up", { dns: [lookUp(1, LURE)] }, RESOLVER],
  ["a TLS hello", { ssl: [hello(1, LURE)] }, SITE],
  ["a request", { http: [request(1, `${LURE}:8080`)] }, SITE],
  ["a request to a proxy", { http: [request(1, `${LURE}:443`, { method: "CONNECT", uri: `${LURE}:443` })] }, SITE],
])("%s for a phishing site is an incident, and its host is never blocked", async (_, logs, target) => {
  const found = await incidentsOf(logs);
  expect(found).toMatchObject([{ kind: "phishing-visit", target, names: [LURE], sources: [{ address: HOST }] }]);
  expect(decideBlocks(found[0], { protections: [] }).block).toEqual([]);
});

test("a random label does not hide the lure beside it", async () => {
  const name = `x7qk2zvj9w4hfd3m.${LURE}`;
  expect(await incidentsOf({ dns: [lookUp(1, name)] })).toMatchObject([{ kind: "phishing-visit", names: [name] }]);
});

test("markup and controls in a name reach no incident", async () => {
  const [{ names, reasons }] = await incidentsOf({ ssl: [hello(1, `[<b>\x1b](${LURE})`)] });
  expect(names[0]).toContain(LURE);
  for (const unsafe of ["<b>", "\x1b"]) expect([...names, ...reasons].join()).not.toContain(unsafe);
});

test("a look-up and the connections that follow it are one incident, and each host has its own", async () => {
  const found = await incidentsOf({
    dns: [lookUp(1, LURE), lookUp(9, OTHER_LURE, { "id.orig_h": "10.0.0.6" })],
    ssl: [hello(2, LURE), hello(200, LURE)],
    http: [request(3, LURE)],
  });
  expect(found.map(({ sources, names, events }) => [sources[0].address, names, events]).sort()).toEqual([
    [HOST, [LURE], 4],
    ["10.0.0.6", [OTHER_LURE], 1],
  ]);
});

test("the terminal shows the name only defanged, and EVE names the host and the domain", () => {
  const folder = zeekLogs({ ssl: [hello(1, LURE)] });
  const { stdout } = weir(["detect", folder]);
  expect(stdout).toContain("paypal-account-verify[.]secure-login-000[.]top");
  expect(stdout).not.toMatch(/000\.top|Would block/);
  expect(jsonLines(weir(["detect", folder, "--json"]).stdout).at(-1)).toMatchObject({
    src_ip: HOST,
    dest_ip: SITE,
    alert: { metadata: { names: [LURE] } },
  });
});

test.each([
  [
    "ordinary names",
    {
      dns: [
        "www.paypal.com",
        "login.microsoftonline.com",
        "harborpottery.co.uk",
        "d1x7k2q9z.cloudfront.net",
        "9.113.0.203.in-addr.arpa",
        "paypal-login.corp",
      ].map((name, at) => lookUp(at, name)),
    },
  ],
  [
    "random labels under an unknown site",
    {
      dns: ["x7qk2zvj9w4hfd3m", "9f3a61c07be2d845.0a1", "zqxjtollvkw7r2hfn5bq.eu"].map((label, at) =>
        lookUp(at, `${label}.harborpottery.xyz`),
      ),
    },
  ],
  ["a name that does not exist", { dns: [lookUp(1, LURE, { rcode: 3, answers: [] })] }],
  ["a mail server's look-up", { dns: [lookUp(1, LURE, { qtype: 16, answers: [] })] }],
  ["a name of the network's own", { dns: [lookUp(1, LURE, { answers: ["10.0.0.80"] })], ssl: [hello(2, LURE)] }],
  ["a name with a private IPv6 address", { dns: [lookUp(1, LURE, { qtype: 28, answers: ["fd00::80"] })] }],
])("nothing is raised by %s", async (_, logs) => {
  expect(await incidentsOf(logs)).toEqual([]);
});

test("a resolver that is only referred onwards visits nothing", async () => {
  const kindsWith = async (answers) =>
    (await detectIncidents([zeekLogs({ dns: [lookUp(1, LURE, { answers })] })])).reports.map(
      ({ incident }) => incident.kind,
    );
  expect([await kindsWith([]), await kindsWith([SITE])]).toEqual([[], ["phishing-visit"]]);
});
